#include "devices/cpu/host.h"

#include "image/host.h"
#include "runtime/affinity.h"
#include "runtime/cgroups.h"
#include "runtime/system_text.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace weft::cpu {
namespace {

/// Half of this is the smallest limit on one allocation that OpenCL allows.
constexpr uint64_t leastMemoryMebibytes = 256;
constexpr uint64_t maxThreads = 4096;

/// The start of /proc/cpuinfo, which describes the first CPU. The whole takes long on a large machine.
std::string firstCpuInfo() {
  Descriptor file(open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC));
  std::string text(1024, '\0');
  text.resize(std::max<ssize_t>(read(file.get(), text.data(), text.size()), 0));
  return text;
}

} // namespace

void confineThread(std::span<const uint32_t> cpus) {
  AffinityMask mask{};
  for (uint32_t cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

uint32_t usableThreads() {
  if (uint64_t wanted = leadingNumber(environmentVariable("WEFT_THREADS")))
    return std::min(wanted, maxThreads);
  return std::min({processCpus().size(), Cgroups::own().cpuLimit(), maxThreads});
}

uint64_t usableMemory() {
  uint64_t physical = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (uint64_t mebibytes = leadingNumber(environmentVariable("WEFT_MEMORY_MIB")))
    physical = std::min(physical >> 20, std::max(mebibytes, leastMemoryMebibytes)) << 20;
  return std::min(physical, Cgroups::own().memoryLimit());
}

uint64_t largestCacheBytes() {
  static const uint64_t bytes = [] {
    constexpr long usualBytes = 32 << 20;
    // The C library adds up caches that no single core can use together.
    long reported = static_cast<long>(numberIn("/sys/devices/system/cpu/cpu0/cache/index3/size")) << 10;
    if (reported == 0) reported = std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE));
    return reported > 0 ? reported : usualBytes;
  }();
  return bytes;
}

bool hostHasFeature(std::string_view feature) {
  return std::ranges::find(image::hostFeatures(), feature) != image::hostFeatures().end();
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
    if (maker == "0x41") host.vendor = "ARM", host.vendorId = 0x13b5;
  }
  uint64_t kilohertz = numberIn("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  host.clockMegahertz = kilohertz ? kilohertz / 1000 : leadingNumber(fieldOf(info, "cpu MHz", ""));
  host.cacheLineBytes = std::max(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), 64L);
  host.cacheBytes = largestCacheBytes();
  host.vectorBytes = hostHasFeature("avx512f") ? 64 : hostHasFeature("avx") ? 32 : 16;
  host.sharesHostMemory = true;
  return host;
}

} // namespace weft::cpu
