// Facts about the machine, and about this process's share of it.
#pragma once

#include "runtime/device.h"

namespace weft::cpu {

/// Keeps the calling thread on `cpus`, unless the process may no longer use any of them.
void confineThread(std::span<const uint32_t> cpus);
/// WEFT_THREADS, or else the CPUs of the affinity mask, as far as the cgroup's quota pays for them.
uint32_t usableThreads();
/// Physical memory, or the cgroup's limit if that is lower.
uint64_t usableMemory();

uint64_t largestCacheBytes();
bool hostHasFeature(std::string_view feature);
DeviceDescription describeHost();

} // namespace weft::cpu
