#include "devices/cpu/partition.h"
#include "devices/cpu/topology.h"
#include "support/scoped_variable.h"

#include <gtest/gtest.h>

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

} // namespace
} // namespace weft::cpu
