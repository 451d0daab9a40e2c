// Facts about the machine, and about this process's share of it.
#pragma once

#include "runtime/objects/device.h"

namespace weft::host {

/// WEFT_THREADS, or else the CPUs of the affinity mask, as far as the cgroup's quota pays for them.
uint32_t usableThreads();
/// Physical memory, or the cgroup's limit if that is lower.
uint64_t usableMemory();

DeviceDescription describeHost();

} // namespace weft::host
