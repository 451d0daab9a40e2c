#pragma once

#include "devices/gpu/common/driver.h"

namespace weft::gpu {

/// A device for each of the driver's cards, which lives as long as the process. None without a driver.
std::vector<Device*> makeDevices(const Driver* driver);

} // namespace weft::gpu
