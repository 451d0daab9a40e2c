#pragma once

#include "runtime/objects/device.h"

namespace weft::cuda {

/// The NVIDIA GPUs that Weft has code for; none without a driver. The first call loads the driver.
const std::vector<Device*>& devices();

/// Exact once `devices` has been called. Before that, it says whether the machine has one of NVIDIA's cards.
bool mayHaveDevices();

} // namespace weft::cuda
