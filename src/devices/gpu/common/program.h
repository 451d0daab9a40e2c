#pragma once

#include "devices/gpu/common/gpu.h"

namespace weft::gpu {

/// Loads the image's code, or code made from its bitcode. Throws an `Error` with the cause.
Ref<DeviceProgram> loadProgram(Gpu& gpu, const image::Image& image, const std::string& binary);

} // namespace weft::gpu
