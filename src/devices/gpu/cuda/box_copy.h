#pragma once

#include "devices/gpu/common/driver.h"

#include <bit>

namespace weft::cuda {

using ArrayHandle = struct ArrayTag*;

// NOLINTNEXTLINE(performance-enum-size): the driver takes an `int`.
enum class MemoryType : int { Host = 1, Device = 2, Array = 3 };

/// CUDA_MEMCPY3D.
struct BoxCopy {
  struct End {
    size_t x = 0, y = 0, z = 0, level = 0;
    MemoryType type = MemoryType::Host;
    const void* host = nullptr;
    gpu::Address device = 0;
    ArrayHandle array = nullptr;
    void* reserved = nullptr;
    size_t rowPitch = 0, rowsPerSlice = 0;
  };
  End source;
  End target;
  size_t bytes, rows, slices;
};

inline BoxCopy::End endOf(const gpu::BoxEnd& side, const Extent& region) {
  return {.type = side.isOnDevice ? MemoryType::Device : MemoryType::Host,
          .host = std::bit_cast<const void*>(side.address),
          .device = side.address,
          .rowPitch = side.rowPitch,
          .rowsPerSlice = region[2] > 1 ? side.slicePitch / side.rowPitch : region[1]};
}

} // namespace weft::cuda
