#include "host/resources.h"

#include "base/hash.h"
#include "base/os/affinity.h"
#include "base/os/cgroups.h"
#include "base/os/files.h"
#include "base/os/machine.h"
#include "base/os/process.h"
#include "base/text.h"
#include "image/native_target.h"

#include <algorithm>

namespace weft::host {
namespace {

/// Half of this is the smallest limit on one allocation that OpenCL allows.
constexpr uint64_t leastMemoryMebibytes = 256;
constexpr uint64_t maxThreads = 4096;

} // namespace

uint32_t usableThreads() {
  if (uint64_t wanted = leadingNumber(environmentVariable("WEFT_THREADS")))
    return std::min(wanted, maxThreads);
  return std::min({processCpus().size(), Cgroups::own().cpuLimit(), maxThreads});
}

uint64_t usableMemory() {
  uint64_t physical = physicalMemory();
  if (uint64_t mebibytes = leadingNumber(environmentVariable("WEFT_MEMORY_MIB")))
    physical = std::min(physical >> 20, std::max(mebibytes, leastMemoryMebibytes)) << 20;
  return std::min(physical, Cgroups::own().memoryLimit());
}

DeviceDescription describeHost() {
  std::string info = firstCpuInfo();
  DeviceDescription host;
  host.name = fieldOf(info, "model name", "CPU");
  host.vendor = fieldOf(info, "vendor_id", "Unknown");
  host.vendorId = host.vendor == "GenuineIntel" ? 0x8086 : host.vendor == "AuthenticAMD" ? 0x1022 : 0;
  // Linux gives an AArch64 CPU's maker and model only as numbers.
  if (std::string maker = fieldOf(info, "CPU implementer", ""); !maker.empty()) {
    host.name = "AArch64 CPU (part " + fieldOf(info, "CPU part", "unknown") + ')';
    if (maker == "0x41") {
      host.vendor = "ARM";
      host.vendorId = 0x13b5;
    }
  }
  uint64_t kilohertz = numberIn("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  host.clockMegahertz = kilohertz ? kilohertz / 1000 : leadingNumber(fieldOf(info, "cpu MHz", ""));
  host.cacheLineBytes = cacheLineBytes();
  host.cacheBytes = largestCacheBytes();
  host.vectorBytes = hostHasFeature("avx512f") ? 64 : hostHasFeature("avx") ? 32 : 16;
  if (uint32_t bits = sveBitsIn(hostFeatures())) host.vectorBytes = bits / 8;
  host.hasDotProduct = hostHasFeature("avx512vnni") || hostHasFeature("avxvnni") || hostHasFeature("dotprod");
  host.uuid = hashOfParts({host.vendor, host.name}).bytes();
  return host;
}

} // namespace weft::host
