#pragma once

#include "runtime/device.h"

namespace weft::cuda {

/// The NVIDIA GPUs that Weft has code for; none without a driver. The first call loads the driver.
const std::vector<Device*>& devices();

} // namespace weft::cuda
