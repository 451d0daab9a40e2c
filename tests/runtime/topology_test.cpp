// Which CPUs go to sub-devices and to the pool's threads, on machines that are made up.
#include "base/os/affinity.h"
#include "host/pool/placement.h"
#include "host/resources.h"
#include "support/scoped_variable.h"

#include <gtest/gtest.h>

#include <numeric>

namespace weft::host {
namespace {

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

TEST(TopologyTest, SubDevicesGetCpusInProportion) {
  EXPECT_EQ(describe(divideByCounts(twoNodes(8), std::array{1U, 4U})), "1 on 0;4 on 2461;");
  EXPECT_EQ(describe(divideByCounts(twoNodes(2), std::array{1U, 1U})), "1 on 0246;1 on 1357;");
  EXPECT_EQ(describe(divideByCounts(twoNodes(16), std::array{1U, 14U, 1U})), "1 on 0;14 on 0246135;1 on 7;");
  EXPECT_EQ(describe(divideByDomain(twoNodes(5), CL_DEVICE_AFFINITY_DOMAIN_NUMA)), "2 on 0246;3 on 1357;");
  EXPECT_EQ(divideByDomain(twoNodes(1), CL_DEVICE_AFFINITY_DOMAIN_NUMA).size(), 1U);
  EXPECT_EQ(divideByDomain(twoNodes(8), CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE).size(), 1U);
}

TEST(TopologyTest, CpusOfOneCacheLieSideBySide) {
  test::ScopedVariable machine("HWLOC_SYNTHETIC", "l3:2 core:2 pu:1(indexes=0,2,1,3)");
  Share whole{.units = 4, .cpus = locateCpus(std::array{0U, 1U, 2U, 3U})};
  EXPECT_EQ(describe(divideByCounts(whole, std::array{2U, 2U})), "2 on 02;2 on 13;");
  EXPECT_EQ(describe(divideByDomain(whole, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE)), "2 on 02;2 on 13;");
}

TEST(TopologyTest, NeighbouringSeatsShareANode) {
  test::ScopedVariable machine("HWLOC_SYNTHETIC", "node:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
  std::vector<Cpu> cpus = locateCpus(std::array{0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U});
  const std::vector<uint32_t> even{0, 2, 4, 6};
  const std::vector<uint32_t> odd{1, 3, 5, 7};
  EXPECT_EQ(placeThreads(cpus, 4, Pinning::Node), (Placement{even, even, odd, odd}));
  EXPECT_EQ(placeThreads(cpus, 3, Pinning::Node), (Placement{even, even, odd}));
  EXPECT_EQ(placeThreads(cpus, 4, Pinning::None), Placement{});
  EXPECT_EQ(placeThreads(std::span(cpus).first(4), 4, Pinning::Node), Placement{});
}

TEST(TopologyTest, PinnedSeatsTakeWholeCoresFirst) {
  test::ScopedVariable machine("HWLOC_SYNTHETIC", "node:2 l1:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
  std::vector<Cpu> cpus = locateCpus(std::array{0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U});
  EXPECT_EQ(placeThreads(cpus, 4, Pinning::Core), (Placement{{0}, {2}, {1}, {3}}));
  EXPECT_EQ(placeThreads(std::span(cpus).first(2), 4, Pinning::Core), (Placement{{0}, {0}, {4}, {4}}));
}

TEST(TopologyTest, AFirstTouchCopiesEveryByte) {
  std::vector<uint32_t> source((size_t{7} << 18) + 1);
  std::iota(source.begin(), source.end(), 1);
  std::vector<uint32_t> target(source.size());
  auto bytes = std::as_bytes(std::span(source));
  copyByFirstTouch(reinterpret_cast<std::byte*>(target.data()), bytes.data(), bytes.size(),
                   Placement(5, processCpus()));
  EXPECT_TRUE(target == source);
}

} // namespace
} // namespace weft::host
