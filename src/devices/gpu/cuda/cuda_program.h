#pragma once

#include "devices/gpu/common/grids.h"
#include "devices/gpu/cuda/gpu.h"

namespace weft::cuda {

/// The compiler's name for the latest architecture that it knows and that `gpu` runs.
std::string targetFor(const Gpu& gpu);

/// Loads the image's PTX, or PTX made from its bitcode. Throws an `Error` with the cause.
Ref<DeviceProgram> loadProgram(Gpu& gpu, const gpu::GridLimits& limits, const image::Image& image,
                               const std::string& binary);

} // namespace weft::cuda
