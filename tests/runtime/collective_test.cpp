#include "support/opencl_fixture.h"

namespace weft::test {
namespace {

class CollectiveTest : public OpenClTest {
protected:
  size_t subGroupQuery(cl_kernel kernel, cl_kernel_sub_group_info name,
                       const std::vector<size_t>& local) const {
    return query<size_t>(clGetKernelSubGroupInfo, kernel, device, name, local.size() * sizeof(size_t),
                         local.data());
  }
};

constexpr std::array options{"-cl-std=CL3.0", "-cl-std=CL3.0 --vectorize=off",
                             "-cl-std=CL3.0 --vectorize=32"};

// Rows of seven make sub-groups run on from one row into the next, and leave the last one short.
const Range oddGroup{{7, 5}, {7, 5}};
constexpr size_t items = 35;

TEST_F(CollectiveTest, SubGroupsFollowLinearIds) {
  for (const char* option : options) {
    Owned kernel = makeKernel(R"(
        kernel void k(global uint4* out) {
          uint id = get_local_id(1) * 7 + get_local_id(0), thirds = 0;
          if (id % 3 == 0) thirds = sub_group_ballot(1).x;
          out[id] = (uint4)(sub_group_reduce_add(id), sub_group_scan_exclusive_max(id + 1),
                            sub_group_shuffle(id, get_sub_group_size() - 1 - get_sub_group_local_id()), thirds);
        })",
                              option);
    size_t size = subGroupQuery(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, oddGroup.local);
    EXPECT_EQ(subGroupQuery(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, oddGroup.local),
              (items + size - 1) / size);
    auto results = run<std::array<cl_uint, 4>>(kernel, oddGroup, items);
    for (cl_uint id = 0; id < items; ++id) {
      cl_uint first = id / size * size;
      cl_uint last = std::min(first + size, items) - 1;
      cl_uint thirds = 0;
      for (cl_uint other = first; other <= last; ++other)
        thirds |= cl_uint{other % 3 == 0} << (other - first);
      std::array<cl_uint, 4> expected{(first + last) * (last - first + 1) / 2, id == first ? 0 : id,
                                      first + last - id, id % 3 ? 0 : thirds};
      EXPECT_EQ(results[id], expected) << option << ", work-item " << id;
    }
  }
}

TEST_F(CollectiveTest, NonUniformFormsTakeOnlyTheActiveWorkItems) {
  for (const char* option : options) {
    Owned kernel = makeKernel(R"(
        kernel void k(global uint4* out) {
          uint id = get_local_linear_id(), size = min(get_max_sub_group_size(), 4U);
          uint turned = get_max_sub_group_size() < 4 ? id : sub_group_clustered_rotate(id, -1, 2);
          if (id % 3 != 0)
            out[id] = (uint4)(sub_group_non_uniform_reduce_xor(id), sub_group_non_uniform_scan_exclusive_add(id),
                              size < 4 ? id : sub_group_clustered_reduce_add(id, 4), id < 34 ? turned : 0);
        })",
                              option);
    cl_uint size = subGroupQuery(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, oddGroup.local);
    auto results = run<std::array<cl_uint, 4>>(kernel, oddGroup, items);
    for (cl_uint id = 0; id < items; ++id) {
      std::array<cl_uint, 4> expected{};
      for (cl_uint other = 0; other < items && id % 3 != 0; ++other) {
        if (other % 3 == 0 || other / size != id / size) continue;
        expected = {expected[0] ^ other, expected[1] + (other < id ? other : 0),
                    expected[2] + (other / 4 == id / 4 ? other : 0),
                    id == 34    ? 0
                    : size == 1 ? id
                                : id ^ 1};
      }
      EXPECT_EQ(results[id], expected) << option << ", work-item " << id;
    }
  }
}

TEST_F(CollectiveTest, AGroupOf32IsOneSubGroupIfTheKernelTakesItForOne) {
  Owned kernel = makeKernel("kernel void k(global int* out) { out[get_group_id(0)] = "
                            "sub_group_reduce_add((int)get_local_id(0)); }");
  EXPECT_EQ(subGroupQuery(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {32}), 1U);
  EXPECT_EQ(run<int>(kernel, {{64}, {32}}, 2), (std::vector{496, 496}));
}

TEST_F(CollectiveTest, BallotBitsCountUpToTheLargestSubGroup) {
  Owned kernel = makeKernel("kernel void k(global uint* out) { out[get_local_linear_id()] = "
                            "sub_group_ballot_find_msb((uint4)~0u); }",
                            options[2]);
  EXPECT_EQ(run<cl_uint>(kernel, oddGroup, items), std::vector<cl_uint>(items, 31));
}

TEST_F(CollectiveTest, WorkGroupScansFollowLinearIds) {
  for (const char* option : options) {
    Owned kernel = makeKernel(R"(
        kernel void k(global int4* out) {
          int id = get_local_linear_id();
          out[id] = (int4)(work_group_scan_inclusive_add(id), work_group_reduce_max((float)(id % 9)),
                           work_group_broadcast(id, 2, 3), work_group_any(id == 34) + 2 * work_group_all(id < 34));
        })",
                              option);
    auto results = run<std::array<int, 4>>(kernel, oddGroup, items);
    for (int id = 0; id < int{items}; ++id)
      EXPECT_EQ(results[id], (std::array{id * (id + 1) / 2, 8, 23, 1})) << option;
  }
}

} // namespace
} // namespace weft::test
