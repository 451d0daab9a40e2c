#pragma once

#include "devices/gpu/common/grids.h"
#include "devices/gpu/cuda/stream.h"

namespace weft::cuda {

/// One entry point of a kernel.
struct Entry {
  FunctionHandle function = nullptr;
  /// The block size that leaves a multiprocessor fullest.
  uint64_t bestBlock = 0;
};

struct LoadedKernel {
  image::KernelCode code;
  image::Variant variant;
  Entry plain;
  /// For `code.gpu.itemsPerThread`, if that is above 1.
  Entry coarse;
};

/// A job that runs `loaded`, which `owner` keeps alive, with the present arguments of `kernel`.
std::unique_ptr<Job> makeLaunch(Gpu& gpu, const gpu::GridLimits& limits, DeviceProgram& owner,
                                const LoadedKernel& loaded, const Kernel& kernel, const NdRange& range);

} // namespace weft::cuda
