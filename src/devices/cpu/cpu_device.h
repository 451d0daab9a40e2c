#pragma once

#include "runtime/objects/device.h"

namespace weft::cpu {

/// The device that runs kernels on the host's own cores.
Device& device();
} // namespace weft::cpu
