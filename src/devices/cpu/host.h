// Facts about the machine, and about this process's share of it.
#pragma once

#include "runtime/device.h"

namespace weft::cpu {

/// WEFT_THREADS, or else the CPUs of the affinity mask, as far as the cgroup's quota pays for them.
uint32_t usableThreads();
/// Physical memory, or the cgroup's limit if that is lower.
uint64_t usableMemory();

bool hostHasFeature(std::string_view feature);
DeviceDescription describeHost();

} // namespace weft::cpu
