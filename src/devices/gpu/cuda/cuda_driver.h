#pragma once

#include "devices/gpu/common/driver.h"

namespace weft::cuda {

/// Null if NVIDIA's driver is missing or does not start.
const gpu::Driver* loadDriver();

/// Whether the machine has one of NVIDIA's cards, without loading anything.
bool hasDeviceFile();

} // namespace weft::cuda
