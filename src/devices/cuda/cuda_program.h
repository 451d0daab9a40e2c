#pragma once

#include "devices/cuda/gpu.h"
#include "devices/cuda/grids.h"

namespace weft::cuda {

/// The compiler's name for the latest architecture that it knows and that `gpu` runs.
std::string targetFor(const Gpu& gpu);

/// Loads the image's PTX, or PTX made from its bitcode. Throws an `Error` with the cause.
Ref<DeviceProgram> loadProgram(Gpu& gpu, const GridLimits& limits, const image::Image& image,
                               const std::string& binary);

} // namespace weft::cuda
