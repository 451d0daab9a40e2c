// How a GPU device calls compiled kernels. Stored images depend on every layout here.
#pragma once

#include "image/abi.h"

namespace weft::abi {

/// A GPU's entry point is this prefix followed by the kernel's name. Its one parameter holds the argument
/// block, as for `KernelEntry`, and then a `GpuLaunch` at `gpuLaunchOffset`. Local memory is dynamic shared
/// memory.
constexpr const char* gpuEntryPrefix = "weft_";

constexpr uint32_t maxGpuGroupSize = 1024;

/// One grid of the hardware, which runs all of an NDRange or a box of its groups.
struct GpuLaunch {
  Launch range;
  /// The grid's first group, that group's first global id, and the size of the grid's groups.
  Extent firstGroup;
  Extent firstId;
  Extent localSize;
};

constexpr uint64_t gpuLaunchOffset(uint64_t argumentBytes) { return (argumentBytes + 7) / 8 * 8; }

} // namespace weft::abi
