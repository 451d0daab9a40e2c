// Accesses that touch part of a vector, or lie across the elements of an array.
#include "support/opencl_fixture.h"

#include <cstring>
#include <map>
#include <numeric>

namespace weft::test {
namespace {

class AccessTest : public OpenClTest {};

std::vector<int> countTo(size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

TEST_F(AccessTest, WorkItemsWriteDifferentComponentsOfOneVector) {
  for (const char* store : {
           "if (part == 0) v->x = i + 1; if (part == 1) v->y = i + 1;"
           "if (part == 2) v->z = i + 1; if (part == 3) v->w = i + 1;",
           "(*v)[part] = i + 1;",
           "if (part == 0) v->even = (int2)(i + 1, i + 3); if (part == 1) v->odd = (int2)(i + 1, i + 3);",
           "if (part == 0) v->lo += (int2)(i + 1, i + 2); if (part == 3) v->wz = (int2)(i + 1, i);",
       }) {
    SCOPED_TRACE(store);
    Owned kernel =
        makeKernel(std::string("kernel void k(global int4* out) { int i = get_global_id(0), part = "
                               "i % 4; global int4* v = out + i / 4;") +
                       store + "}",
                   "--vectorize=8");
    EXPECT_EQ(run<int>(kernel, {{256}, {32}}, 256), countTo(256));
  }
}

TEST_F(AccessTest, WorkItemsWriteDifferentComponentsInLocalMemory) {
  Owned kernel = makeKernel(R"(kernel void k(global int* out) {
    local int2 pairs[16];
    int i = get_local_id(0);
    pairs[i / 2][i % 2] = i + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = ((local int*)pairs)[i];
  })",
                            "--vectorize=8");
  EXPECT_EQ(run<int>(kernel, {{32}, {32}}, 32), countTo(32));
}

TEST_F(AccessTest, AWordOfAPrivateArrayStartsAtAnyByte) {
  constexpr size_t items = 24;
  for (const char* type : {"ushort", "uint", "ulong", "uint4"}) {
    SCOPED_TRACE(type);
    Owned kernel = makeKernel(R"(kernel void k(global uchar* out, int size) {
      uchar bytes[64];
      int i = get_global_id(0);
      for (int b = 0; b < size; ++b) bytes[b] = b + i;
      *(T*)(bytes + 40 + i % 7) = *(T*)(bytes + i);
      for (int b = 0; b < size; ++b) out[i * 64 + b] = bytes[b];
    })",
                              std::string("-DT=") + type);
    const std::map<std::string, size_t> sizes{{"ushort", 2}, {"uint", 4}, {"ulong", 8}, {"uint4", 16}};
    std::vector<uint8_t> expected(items * 64);
    for (size_t item = 0; item < items; ++item) {
      uint8_t* bytes = &expected[item * 64];
      std::iota(bytes, bytes + 64, item);
      std::memmove(bytes + 40 + item % 7, bytes + item, sizes.at(type));
    }
    EXPECT_EQ(run<uint8_t>(kernel, {{items}, {items}}, expected.size(), 64), expected);
  }
}

TEST_F(AccessTest, ALoneLaneStoresOnlyItsOwnBytes) {
  // A sub-group of one work-item makes the mask of the narrowing store a constant.
  Owned kernel = makeKernel(R"(__attribute__((reqd_work_group_size(1, 1, 1)))
  kernel void k(global short* out) {
    out[(int)get_global_id(0)] = sub_group_reduce_add((int)get_group_id(0) - 9);
  })",
                            "-cl-std=CL3.0 -cl-uniform-work-group-size");
  EXPECT_EQ(run<int16_t>(kernel, {{3}, {1}}, 5), (std::vector<int16_t>{-9, -8, -7, 0, 0}));
}

TEST_F(AccessTest, BytesAreShuffledByAnyMask) {
  Owned kernel = makeKernel(R"(kernel void k(global uchar16* out, global const uchar16* in) {
    int i = get_global_id(0);
    out[i] = shuffle(in[i], in[i + 1]);
  })",
                            "--vectorize=8");
  std::vector<uint8_t> in(size_t{20} * 16);
  for (size_t index = 0; index < in.size(); ++index) in[index] = index * index / 3;
  std::vector<uint8_t> expected(in.size() - 16);
  for (size_t index = 0; index < expected.size(); ++index)
    expected[index] = in[index / 16 * 16 + in[index + 16] % 16];
  EXPECT_EQ(run<uint8_t>(kernel, {{19}}, expected.size(), upload(in)), expected);
}

} // namespace
} // namespace weft::test
