#pragma once

#include "runtime/host_memory.h"
#include "runtime/residence.h"
#include "runtime/sync.h"

#include <map>
#include <optional>

namespace weft {

/// The blocks that clSVMAlloc has given out in one context. They are ordinary host memory, unless a device
/// has memory of its own.
class SharedMemory {
public:
  /// `alignment` is zero or a power of two. Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  void* allocate(size_t size, size_t alignment, DeviceMemory* device);
  /// Ignores an address at which no block starts.
  void free(const void* address);
  struct Extent {
    uintptr_t start;
    size_t size;
  };
  /// The block that `address` lies in.
  std::optional<Extent> blockAt(uintptr_t address) const;
  /// The bytes from `address` to the end of its block, if it lies in one.
  std::optional<size_t> bytesFrom(const void* address) const;

private:
  struct Free {
    DeviceMemory* device;
    void operator()(std::byte* block) const { device->free(reinterpret_cast<uintptr_t>(block)); }
  };
  struct Block {
    HostMemory storage;
    std::unique_ptr<std::byte, Free> managed;
    size_t size;
  };

  mutable Mutex mutex_;
  /// By falling address, so that `lower_bound` finds the block around an address.
  std::map<uintptr_t, Block, std::greater<>> blocks_;
};

} // namespace weft
