// How an NDRange becomes grids of the hardware.
#pragma once

#include "abi/gpu.h"
#include "runtime/objects/device.h"

namespace weft::gpu {

struct GridLimits {
  Extent blocks;
  uint64_t blockDepth;
  uint64_t multiprocessors;
  uint32_t warp;
  /// In a whole grid, along any one dimension.
  uint64_t threads = UINT64_MAX;
};

/// A block of at most `largest` threads whose warps lie along `dimension`. It is smaller where that gives
/// every multiprocessor work. With `mustDivide` it divides the range, and otherwise it does where that costs
/// little.
Extent chooseBlock(const Extent& globalSize, uint32_t dimension, uint64_t largest, bool mustDivide,
                   const GridLimits& limits);

struct Grid {
  Extent blocks;
  abi::GpuLaunch launch;
};

/// One grid, unless there are too many groups for one or the last groups are smaller.
std::vector<Grid> coverWithGrids(const NdRange& range, const GridLimits& limits);

} // namespace weft::gpu
