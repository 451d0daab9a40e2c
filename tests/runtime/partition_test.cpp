#include "devices/cpu/host.h"
#include "devices/cpu/partition.h"
#include "devices/cpu/placement.h"
#include "devices/cpu/work_ranges.h"
#include "support/scoped_variable.h"

#include <gtest/gtest.h>

#include <numeric>
#include <thread>

namespace weft::cpu {
namespace {

image::KernelCode codeWith(uint32_t vectorDimension, bool fusesGroups) {
  image::KernelCode code;
  code.maxWorkGroupSize = abi::maxWorkGroupSize;
  code.vectorDimension = vectorDimension;
  code.vectorWidth = 16;
  code.fusesGroups = fusesGroups;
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

TEST(PartitionTest, TheDefaultLocalSizeFillsVectorsAndThreads) {
  EXPECT_EQ(defaultLocalSize({1 << 20, 1, 1}, codeWith(0, false), 4), (Extent{256, 1, 1}));
  EXPECT_EQ(defaultLocalSize({64, 1, 1}, codeWith(0, false), 4), (Extent{16, 1, 1}));
  EXPECT_EQ(defaultLocalSize({1000, 1200, 1}, codeWith(1, false), 4), (Extent{1, 240, 1}));
  EXPECT_EQ(defaultLocalSize({1000, 1200, 1}, codeWith(0, false), 4), (Extent{250, 1, 1}));
  EXPECT_EQ(defaultLocalSize({100'003, 1, 1}, codeWith(0, true), 4), (Extent{1, 1, 1}));
}

/// Eight CPUs, whose even and odd numbers are two nodes.
Share twoNodes(uint32_t units) {
  Share share{.units = units, .cpus = {}};
  for (uint32_t number : {0, 2, 4, 6, 1, 3, 5, 7}) share.cpus.push_back({number, {number % 2}});
  return share;
}

std::string describe(const std::vector<Share>& shares) {
  std::string text;
  for (const Share& share : shares) {
    text += std::to_string(share.units) + " on ";
    for (const Cpu& cpu : share.cpus) text += std::to_string(cpu.number);
    text += ';';
  }
  return text;
}

TEST(PartitionTest, SubDevicesGetCpusInProportion) {
  EXPECT_EQ(describe(divideByCounts(twoNodes(8), std::array{1U, 4U})), "1 on 0;4 on 2461;");
  EXPECT_EQ(describe(divideByCounts(twoNodes(2), std::array{1U, 1U})), "1 on 0246;1 on 1357;");
  EXPECT_EQ(describe(divideByCounts(twoNodes(16), std::array{1U, 14U, 1U})), "1 on 0;14 on 0246135;1 on 7;");
  EXPECT_EQ(describe(divideByDomain(twoNodes(5), CL_DEVICE_AFFINITY_DOMAIN_NUMA)), "2 on 0246;3 on 1357;");
  EXPECT_EQ(divideByDomain(twoNodes(1), CL_DEVICE_AFFINITY_DOMAIN_NUMA).size(), 1U);
  EXPECT_EQ(divideByDomain(twoNodes(8), CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE).size(), 1U);
}

TEST(PartitionTest, CpusOfOneCacheLieSideBySide) {
  test::ScopedVariable machine("HWLOC_SYNTHETIC", "l3:2 core:2 pu:1(indexes=0,2,1,3)");
  Share whole{.units = 4, .cpus = locateCpus(std::array{0U, 1U, 2U, 3U})};
  EXPECT_EQ(describe(divideByCounts(whole, std::array{2U, 2U})), "2 on 02;2 on 13;");
  EXPECT_EQ(describe(divideByDomain(whole, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE)), "2 on 02;2 on 13;");
}

TEST(PartitionTest, NeighbouringSeatsShareANode) {
  test::ScopedVariable machine("HWLOC_SYNTHETIC", "node:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
  std::vector<Cpu> cpus = locateCpus(std::array{0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U});
  const std::vector<uint32_t> even{0, 2, 4, 6};
  const std::vector<uint32_t> odd{1, 3, 5, 7};
  EXPECT_EQ(placeSeats(cpus, 4, Pinning::Node), (Placement{even, even, odd, odd}));
  EXPECT_EQ(placeSeats(cpus, 3, Pinning::Node), (Placement{even, even, odd}));
  EXPECT_EQ(placeSeats(cpus, 4, Pinning::None), Placement{});
  EXPECT_EQ(placeSeats(std::span(cpus).first(4), 4, Pinning::Node), Placement{});
}

TEST(PartitionTest, PinnedSeatsTakeWholeCoresFirst) {
  test::ScopedVariable machine("HWLOC_SYNTHETIC", "node:2 l1:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
  std::vector<Cpu> cpus = locateCpus(std::array{0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U});
  EXPECT_EQ(placeSeats(cpus, 4, Pinning::Core), (Placement{{0}, {2}, {1}, {3}}));
  EXPECT_EQ(placeSeats(std::span(cpus).first(2), 4, Pinning::Core), (Placement{{0}, {0}, {4}, {4}}));
}

TEST(PartitionTest, AFirstTouchCopiesEveryByte) {
  std::vector<uint32_t> source((size_t{7} << 18) + 1);
  std::iota(source.begin(), source.end(), 1);
  std::vector<uint32_t> target(source.size());
  auto bytes = std::as_bytes(std::span(source));
  copyByFirstTouch(reinterpret_cast<std::byte*>(target.data()), bytes.data(), bytes.size(),
                   Placement(5, allowedCpus()));
  EXPECT_TRUE(target == source);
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
    for (uint32_t seat : {0, 0, 3, 9})
      threads.emplace_back([&, seat] { pieces.drain(seat, [&](uint64_t piece) { ++counts[piece]; }); });
  }
  EXPECT_TRUE(std::ranges::all_of(counts, [](const auto& count) { return count == 1; }));
}

} // namespace
} // namespace weft::cpu
