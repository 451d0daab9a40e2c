// What HIP says of a card. The name `hipGetDevicePropertiesR0600` fixes this layout.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::hip {

/// The fields of `hipDeviceProp_tR0600` that Weft reads.
struct Properties {
  std::array<char, 256> name;
  std::array<uint8_t, 16> uuid;
  std::array<std::byte, 16> windowsIdentity;
  size_t memoryBytes;
  size_t localBytes;
  int registersPerBlock;
  int warpSize;
  size_t largestPitch;
  int threadsPerBlock;
  std::array<int, 3> largestBlock;
  std::array<int, 3> largestGrid;
  int kilohertz;
  std::array<std::byte, 36> constantsAndAlignments;
  int multiprocessors;
  std::array<std::byte, 224> texturesAndBus;
  int cacheBytes;
  int persistentCacheBytes;
  int threadsPerMultiprocessor;
  std::array<std::byte, 48> cachesAndBoard;
  int hasConcurrentManagedAccess;
  std::array<std::byte, 480> otherAbilities;
  /// As in `gfx90a:sramecc+:xnack-`.
  std::array<char, 256> architecture;
  std::array<std::byte, 56> amdAbilities;
};

static_assert(sizeof(Properties) == 1472 && offsetof(Properties, architecture) == 1160);

} // namespace weft::hip
