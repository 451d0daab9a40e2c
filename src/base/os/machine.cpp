#include "base/os/machine.h"

#include "base/os/files.h"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

namespace weft {

uint64_t physicalMemory() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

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

uint32_t cacheLineBytes() { return std::max(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), 64L); }

std::string firstCpuInfo() { return readStart(openFile("/proc/cpuinfo", OpenMode::Read).get(), 1024); }

uint64_t hardwareCapabilities() { return getauxval(AT_HWCAP2) << 32 | (getauxval(AT_HWCAP) & UINT32_MAX); }

uint32_t sveRegisterBits() { return 8 * (std::max(prctl(PR_SVE_GET_VL), 0) & PR_SVE_VL_LEN_MASK); }

} // namespace weft
