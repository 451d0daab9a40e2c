// Which CPUs share caches and memory, and how a device's CPUs are divided among sub-devices.
#pragma once

#include <CL/cl.h>

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::host {

/// The affinity domains, widest first.
constexpr std::array<cl_device_affinity_domain, 5> affinityDomains{
    CL_DEVICE_AFFINITY_DOMAIN_NUMA, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE};

struct Cpu {
  /// As the operating system counts.
  uint32_t number = 0;
  /// For each of `affinityDomains`, a number that just the CPUs of one node or cache have in common.
  std::array<uint32_t, affinityDomains.size()> domains{};

  auto operator<=>(const Cpu&) const = default;
};

/// Finds out where the CPUs with these numbers lie, and returns them with neighbours side by side. If hwloc
/// cannot be loaded, they all lie in one place.
std::vector<Cpu> locateCpus(std::span<const uint32_t> numbers);

/// A run of the root device's compute units, and the CPUs that they run on. A quota or WEFT_THREADS makes
/// the two differ in number.
struct Share {
  uint32_t firstUnit = 0;
  uint32_t units = 0;
  std::vector<Cpu> cpus;

  auto operator<=>(const Share&) const = default;
};

/// Requires positive `counts` whose sum is at most `whole.units`.
std::vector<Share> divideByCounts(const Share& whole, std::span<const cl_uint> counts);
/// A share for each node or cache that has enough CPUs for a compute unit.
std::vector<Share> divideByDomain(const Share& whole, cl_device_affinity_domain domain);

} // namespace weft::host
