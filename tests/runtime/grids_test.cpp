// How a GPU device covers an NDRange with blocks and grids, which needs no GPU to test.
#include "devices/gpu/common/grids.h"

#include <gtest/gtest.h>

#include <map>

namespace weft::gpu {
namespace {

constexpr GridLimits hopper{{0x7fffffff, 65535, 65535}, 64, 132, 32};

TEST(GridsTest, BlocksAreWholeWarpsAlongTheChosenDimension) {
  EXPECT_EQ(chooseBlock({1 << 24, 1, 1}, 0, 256, true, hopper), (Extent{256, 1, 1}));
  EXPECT_EQ(chooseBlock({2048, 1, 1}, 0, 256, true, hopper), (Extent{32, 1, 1}));
  EXPECT_EQ(chooseBlock({1024, 1024, 1}, 1, 256, true, hopper), (Extent{1, 256, 1}));
  EXPECT_EQ(chooseBlock({1000003, 1, 1}, 0, 256, true, hopper), (Extent{1, 1, 1}));
  EXPECT_EQ(chooseBlock({1000003, 1, 1}, 0, 256, false, hopper), (Extent{256, 1, 1}));
  EXPECT_EQ(chooseBlock({1, 1, 1 << 20}, 0, 256, true, hopper), (Extent{1, 1, 64}));
}

TEST(GridsTest, GridsCoverEachWorkItemOnce) {
  NdRange range{3, {5, 0, 9}, {11, 14, 3}, {4, 2, 2}};
  std::map<Extent, int> counts;
  for (const Grid& grid : coverWithGrids(range, {{9, 3, 3}, 64, 1, 32})) {
    EXPECT_LE(grid.blocks[1], 3U);
    Extent size{};
    for (size_t i = 0; i < 3; ++i) size[i] = grid.blocks[i] * grid.launch.localSize[i];
    const Extent& first = grid.launch.firstId;
    for (uint64_t item = 0; item < itemCount(size); ++item)
      ++counts[{first[0] + item % size[0], first[1] + item / size[0] % size[1],
                first[2] + item / size[0] / size[1]}];
  }
  EXPECT_EQ(counts.size(), itemCount(range.globalSize));
  EXPECT_EQ(counts.begin()->first, range.offset);
  EXPECT_EQ(counts.rbegin()->first, (Extent{15, 13, 11}));
  EXPECT_TRUE(std::ranges::all_of(counts, [](const auto& entry) { return entry.second == 1; }));
}

} // namespace
} // namespace weft::gpu
