#pragma once

#include "runtime/objects/device.h"

namespace weft::fpga {

/// Requires an image with a model. Throws an `Error` with the cause.
Ref<DeviceProgram> loadSimulation(const image::Image& image);

} // namespace weft::fpga
