// Atomic updates of global memory, most of which change nothing and so are skipped.
#include "support/opencl_fixture.h"

#include <algorithm>
#include <climits>

namespace weft::test {
namespace {

using AtomicTest = OpenClTest;

constexpr int items = 1 << 16;

TEST_F(AtomicTest, LanesThatShareACounterAreAllCounted) {
  Owned kernel = makeKernel(R"(
    kernel void k(global int* out, global const int* bins) {
      int bin = bins[get_global_id(0)];
      atomic_inc(out + bin);
      if (get_global_id(0) % 3) atomic_sub(out + 100 + bin, 5);
    })");
  std::vector<int> bins(items);
  std::vector<int> expected(200);
  for (int item = 0; item < items; ++item) {
    // From one bin for a whole vector to one for each lane.
    int bin = bins[item] = item * 7 % (1 + item / 660);
    ++expected[bin];
    if (item % 3 != 0) expected[100 + bin] -= 5;
  }
  EXPECT_EQ(run<int>(kernel, {{items}, {64}}, expected.size(), upload(bins)), expected);
}

TEST_F(AtomicTest, NoUpdateThatChangesACellIsLost) {
  Owned kernel = makeKernel(R"(
    kernel void k(global int* out, global const int* values) {
      int value = values[get_global_id(0)];
      global int* cells = out + get_global_id(0) % 2 * 7;
      atomic_add(cells, value);
      atomic_sub(cells + 1, value);
      atomic_xor(cells + 2, value);
      atomic_or(cells + 3, value & 0xfff0);
      atomic_min(cells + 4, value);
      atomic_max(cells + 5, value);
      atomic_max((global uint*)cells + 6, (uint)value);
    })");
  std::vector<int> values(items);
  std::vector<int> expected(14);
  for (int item = 0; item < items; ++item) {
    int value = values[item] = item % 7 == 0 ? item % 1000 - 400 : 0;
    auto cells = expected.begin() + (item % 2 == 0 ? 0 : 7);
    cells[0] += value;
    cells[1] -= value;
    cells[2] ^= value;
    cells[3] |= value & 0xfff0;
    cells[4] = std::min(cells[4], value);
    cells[5] = std::max(cells[5], value);
    cells[6] = static_cast<int>(std::max<unsigned>(cells[6], value));
  }
  EXPECT_EQ(run<int>(kernel, {{items}, {64}}, expected.size(), upload(values)), expected);
}

TEST_F(AtomicTest, OneWorkItemSeesEachChange) {
  Owned kernel = makeKernel(R"(
    kernel void k(global int* firsts, global int* set, global int* cleared, global int* least) {
      int cell = get_global_id(0) % 16;
      int bit = 1 << get_global_id(0) / 16 % 8;
      if (!(atomic_or(set + cell, bit) & bit)) atomic_inc(firsts);
      if (atomic_and(cleared + cell, ~bit) & bit) atomic_inc(firsts + 1);
      if (atomic_min(least + cell, 5) != 5) atomic_inc(firsts + 2);
    })");
  EXPECT_EQ(run<int>(kernel, {{items}, {64}}, 3, upload(std::vector(16, 0)), upload(std::vector(16, -1)),
                     upload(std::vector(16, INT_MAX))),
            (std::vector{16 * 8, 16 * 8, 16}));
}

} // namespace
} // namespace weft::test
