// What the system says about the hardware.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

uint64_t physicalMemory();
uint64_t largestCacheBytes();
uint32_t cacheLineBytes();
/// The start of /proc/cpuinfo, which describes the first CPU. The whole takes long on a large machine.
std::string firstCpuInfo();
/// Linux's AT_HWCAP in the low half, and AT_HWCAP2 in the high one.
uint64_t hardwareCapabilities();
/// The length of this thread's SVE registers, which new threads inherit. Zero without SVE.
uint32_t sveRegisterBits();

} // namespace weft
