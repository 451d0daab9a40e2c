#pragma once

#include "runtime/device.h"

namespace weft::cpu {

class ThreadPool;

/// The device that runs kernels on the host's own cores.
Device& device();
/// The threads of that device, or of one of its sub-devices.
ThreadPool& poolOf(const Device& device);

} // namespace weft::cpu
