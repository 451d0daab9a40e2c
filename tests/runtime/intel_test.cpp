// cl_intel_subgroups and its kin.
#include "support/opencl_fixture.h"

#include <numeric>

namespace weft::test {
namespace {

class IntelTest : public OpenClTest {
protected:
  Owned<cl_kernel> withSubGroupsOf(size_t size, const std::string& rest) const {
    return makeKernel("__attribute__((intel_reqd_sub_group_size(" + std::to_string(size) +
                      "))) kernel void k" + rest);
  }

  template <class T>
  static std::vector<T> upTo(size_t count) {
    std::vector<T> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }
};

TEST_F(IntelTest, ShufflesReachIntoTheirSecondValue) {
  for (int size : {8, 16, 32}) {
    Owned kernel = withSubGroupsOf(size, R"((global int4* out) {
        int id = get_global_id(0);
        out[id] = (int4)(intel_sub_group_shuffle_down(id, id + 100, 3), intel_sub_group_shuffle_up((long)id + 100, (long)id, 3),
                         intel_sub_group_shuffle_xor((char3)id, 5).z, intel_sub_group_scan_inclusive_max((short)-id)); })");
    auto results = run<std::array<int, 4>>(kernel, {{64}, {32}}, 64);
    for (int id = 0; id < 64; ++id) {
      int lane = id % size;
      std::array expected{lane + 3 < size ? id + 3 : id + 103 - size, lane >= 3 ? id - 3 : id + 97 + size,
                          id ^ 5, lane - id};
      ASSERT_EQ(results[id], expected) << size << ' ' << id;
    }
  }
}

TEST_F(IntelTest, ARequiredRowOf8IsASubGroup) {
  Owned kernel = makeKernel(R"(__attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(global int* out) {
      out[get_local_id(1)] = intel_sub_group_shuffle((int)get_local_id(1), 7); })");
  EXPECT_EQ(run<int>(kernel, {{8, 4}, {8, 4}}, 4), (std::vector{0, 1, 2, 3}));
}

TEST_F(IntelTest, ABlockGivesEachWorkItemAColumn) {
  Owned kernel = withSubGroupsOf(8, R"((global ushort* out, global ulong* in) {
      local uint tile[64];
      uint first = get_sub_group_id() * 32;
      intel_sub_group_block_write4(tile + first, convert_uint4(intel_sub_group_block_read_ul4(in + first)));
      sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      intel_sub_group_block_write_us2(out + first / 2, convert_ushort2(intel_sub_group_block_read4(tile + first).wx)); })");
  std::vector<cl_ushort> expected;
  for (cl_ushort first : {24, 0, 56, 32})
    for (cl_ushort lane = 0; lane < 8; ++lane) expected.push_back(first + lane);
  EXPECT_EQ(run<cl_ushort>(kernel, {{16}, {16}}, 32, upload(upTo<cl_ulong>(64))), expected);
}

TEST_F(IntelTest, BlocksOfImagesRepeatTheirEdges) {
  Owned kernel = withSubGroupsOf(8, "(global uint2* out, read_only image2d_t in) { out[get_global_id(0)] = "
                                    "intel_sub_group_block_read2(in, (int2)(-4, 1)); }");
  std::vector texels = upTo<cl_uint>(10);
  cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 5;
  shape.image_height = 2;
  Owned image = create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data());
  EXPECT_EQ(run<cl_uint>(kernel, {{8}, {8}}, 16, image),
            (std::vector<cl_uint>{5, 5, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9, 9, 9, 9, 9}));
}

} // namespace
} // namespace weft::test
