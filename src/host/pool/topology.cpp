#include "host/pool/topology.h"

#include "base/os/files.h"
#include "base/os/loader.h"

#include <hwloc.h>

#include <algorithm>
#include <map>

namespace weft::host {
namespace {

constexpr std::array<hwloc_obj_type_t, affinityDomains.size()> domainTypes{
    HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L1CACHE};

/// The machine as hwloc sees it. The library is loaded here, since few programs ever partition a device.
class Machine {
public:
  Machine() {
    if (!library_ || !init_ || !destroy_ || !setFlags_ || !setComponents_ || !filterIo_ || !load_ ||
        !depthOf_ || !objectAt_ || !isSet_ || init_(&topology_) != 0)
      return;
    // Discovery of I/O would call back into the ICD loader, and that of x86 would move the calling thread.
    filterIo_(topology_, HWLOC_TYPE_FILTER_KEEP_NONE);
    setFlags_(topology_, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    // It would complain on the application's standard error.
    if (!exists("/sys/devices/system/cpu"))
      setComponents_(topology_, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "linux");
    isLoaded_ = load_(topology_) == 0;
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    if (topology_) destroy_(topology_);
  }

  /// The rank of the first object of `type` that holds the CPU; zero if there is none.
  uint32_t rankOf(uint32_t cpu, hwloc_obj_type_t type) const {
    if (!isLoaded_) return 0;
    for (hwloc_obj_t object = objectAt_(topology_, depthOf_(topology_, type), 0); object;
         object = object->next_cousin)
      if (isSet_(object->cpuset, cpu)) return object->logical_index;
    return 0;
  }

private:
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(library_.find(name));
  }

  SharedLibrary library_ = SharedLibrary::ofSystem("libhwloc.so.15");
#define WEFT_HWLOC(name) find<decltype(name)>(#name)
  decltype(&hwloc_topology_init) init_ = WEFT_HWLOC(hwloc_topology_init);
  decltype(&hwloc_topology_destroy) destroy_ = WEFT_HWLOC(hwloc_topology_destroy);
  decltype(&hwloc_topology_set_flags) setFlags_ = WEFT_HWLOC(hwloc_topology_set_flags);
  decltype(&hwloc_topology_set_components) setComponents_ = WEFT_HWLOC(hwloc_topology_set_components);
  decltype(&hwloc_topology_set_io_types_filter) filterIo_ = WEFT_HWLOC(hwloc_topology_set_io_types_filter);
  decltype(&hwloc_topology_load) load_ = WEFT_HWLOC(hwloc_topology_load);
  decltype(&hwloc_get_type_depth) depthOf_ = WEFT_HWLOC(hwloc_get_type_depth);
  decltype(&hwloc_get_obj_by_depth) objectAt_ = WEFT_HWLOC(hwloc_get_obj_by_depth);
  decltype(&hwloc_bitmap_isset) isSet_ = WEFT_HWLOC(hwloc_bitmap_isset);
#undef WEFT_HWLOC
  hwloc_topology_t topology_ = nullptr;
  bool isLoaded_ = false;
};

} // namespace

std::vector<Cpu> locateCpus(std::span<const uint32_t> numbers) {
  Machine machine;
  std::vector<Cpu> cpus;
  for (uint32_t number : numbers) {
    Cpu& cpu = cpus.emplace_back(Cpu{.number = number});
    std::ranges::transform(domainTypes, cpu.domains.begin(),
                           [&](hwloc_obj_type_t type) { return machine.rankOf(number, type); });
  }
  std::ranges::sort(cpus, {}, [](const Cpu& cpu) { return std::pair(cpu.domains, cpu.number); });
  return cpus;
}

std::vector<Share> divideByCounts(const Share& whole, std::span<const cl_uint> counts) {
  auto firstCpuOf = [&](uint32_t unit) {
    return whole.cpus.begin() + std::ssize(whole.cpus) * unit / whole.units;
  };
  std::vector<Share> shares;
  uint32_t taken = 0;
  for (cl_uint count : counts) {
    auto begin = firstCpuOf(taken);
    shares.push_back(
        {whole.firstUnit + taken, count, {begin, std::max(begin + 1, firstCpuOf(taken + count))}});
    taken += count;
  }
  return shares;
}

std::vector<Share> divideByDomain(const Share& whole, cl_device_affinity_domain domain) {
  size_t level = std::ranges::find(affinityDomains, domain) - affinityDomains.begin();
  std::map<uint32_t, std::vector<Cpu>> places;
  for (const Cpu& cpu : whole.cpus) places[cpu.domains[level]].push_back(cpu);

  std::vector<Share> shares;
  uint32_t taken = 0;
  size_t cpusSoFar = 0;
  for (auto& [place, cpus] : places) {
    cpusSoFar += cpus.size();
    uint32_t count = cpusSoFar * whole.units / whole.cpus.size() - taken;
    if (count != 0) shares.push_back({whole.firstUnit + taken, count, std::move(cpus)});
    taken += count;
  }
  return shares;
}

} // namespace weft::host
