// How an NDRange is cut into boxes, and how threads share those.
#include "host/launch/partition.h"
#include "host/pool/work_ranges.h"

#include <gtest/gtest.h>

#include <thread>

namespace weft::host {
namespace {

image::KernelCode codeWith(uint32_t vectorDimension, bool fusesGroups) {
  image::KernelCode code;
  code.maxWorkGroupSize = abi::maxWorkGroupSize;
  code.vectorDimension = vectorDimension;
  code.vectorWidth = 16;
  code.cpu.fusesGroups = fusesGroups;
  return code;
}

std::vector<int> coverage(const Partition& partition, const Extent& groups) {
  std::vector<int> counts(groups[0] * groups[1] * groups[2]);
  for (uint64_t i = 0; i < partition.size(); ++i) {
    abi::GroupRange box = partition.box(i);
    for (size_t d = 0; d < 3; ++d) EXPECT_LT(box.begin[d], box.end[d]);
    for (uint64_t z = box.begin[2]; z < box.end[2]; ++z)
      for (uint64_t y = box.begin[1]; y < box.end[1]; ++y)
        for (uint64_t x = box.begin[0]; x < box.end[0]; ++x) ++counts.at((z * groups[1] + y) * groups[0] + x);
  }
  return counts;
}

TEST(PartitionTest, BoxesCoverEachGroupOnce) {
  for (const Extent& groups : {Extent{1, 1, 1}, Extent{1001, 1, 1}, Extent{37, 3, 5}, Extent{2, 300, 1}})
    for (uint64_t wanted : {1, 7, 128})
      for (const image::KernelCode& code : {codeWith(0, false), codeWith(0, true), codeWith(1, true)})
        EXPECT_EQ(
            coverage(Partition({groups[0] * 3 - 1, groups[1] * 2, groups[2]}, {3, 2, 1}, code, wanted, 4),
                     groups),
            std::vector(groups[0] * groups[1] * groups[2], 1));
}

TEST(PartitionTest, FusedRowsAreCutLastAndAtWholeVectors) {
  Partition rows({512, 512, 1}, {1, 1, 1}, codeWith(1, true), 128, 2);
  EXPECT_EQ(rows.box(0).end, (Extent{4, 512, 1}));

  Partition line({15000, 1, 1}, {3, 1, 1}, codeWith(0, true), 128, 2);
  EXPECT_GE(line.size(), 16U);
  EXPECT_GE(line.box(0).end[0] * 3, 256U);
  for (uint64_t i = 0; i < line.size(); ++i) EXPECT_EQ(line.box(i).begin[0] * 3 % 16, 0U);
}

TEST(PartitionTest, AShortRowStillFeedsAllThreads) {
  EXPECT_EQ(Partition({256, 1, 1}, {1, 1, 1}, codeWith(0, true), 1024, 16).size(), 16U);
}

TEST(PartitionTest, BoxesOfARaceSuitBothCodes) {
  image::KernelCode leader = codeWith(0, true);
  image::KernelCode rival = codeWith(1, true);
  EXPECT_FALSE(Partition({512, 512, 1}, {1, 1, 1}, leader, 128, 2).suits(rival));
  Partition fair({512, 512, 1}, {1, 1, 1}, leader, 128, 2, &rival);
  EXPECT_TRUE(fair.suits(leader) && fair.suits(rival));
}

TEST(PartitionTest, FewWorkItemsAreSharedOutBelowAVector) {
  EXPECT_EQ(Partition({4, 1, 1}, {1, 1, 1}, codeWith(0, true), 256, 4).size(), 4U);
}

TEST(PartitionTest, TheDefaultLocalSizeFillsVectorsAndThreads) {
  EXPECT_EQ(defaultLocalSize({1 << 20, 1, 1}, codeWith(0, false), 4), (Extent{256, 1, 1}));
  EXPECT_EQ(defaultLocalSize({64, 1, 1}, codeWith(0, false), 4), (Extent{16, 1, 1}));
  EXPECT_EQ(defaultLocalSize({1000, 1200, 1}, codeWith(1, false), 4), (Extent{1, 240, 1}));
  EXPECT_EQ(defaultLocalSize({1000, 1200, 1}, codeWith(0, false), 4), (Extent{250, 1, 1}));
  EXPECT_EQ(defaultLocalSize({100'003, 1, 1}, codeWith(0, true), 4), (Extent{1, 1, 1}));
}

TEST(PartitionTest, ASeatStartsOnItsOwnRunAndThenTakesTheRest) {
  std::vector<uint64_t> order;
  WorkRanges(7, 3).drain(1, [&](uint64_t piece) { order.push_back(piece); });
  EXPECT_EQ(order, (std::vector<uint64_t>{2, 3, 4, 5, 6, 0, 1}));
}

TEST(PartitionTest, ThreadsTakeEachPieceOnce) {
  std::vector<std::atomic<int>> counts(10'001);
  WorkRanges pieces(counts.size(), 5);
  {
    std::vector<std::jthread> threads;
    for (uint32_t thread : {0, 0, 3, 9})
      threads.emplace_back([&, thread] { pieces.drain(thread, [&](uint64_t piece) { ++counts[piece]; }); });
  }
  EXPECT_TRUE(std::ranges::all_of(counts, [](const auto& count) { return count == 1; }));
}

} // namespace
} // namespace weft::host
