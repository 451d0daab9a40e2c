#pragma once

#include "base/os/sync.h"
#include "runtime/memory/host_memory.h"
#include "runtime/memory/residence.h"
#include "runtime/objects/object.h"

#include <algorithm>
#include <map>
#include <optional>

namespace weft {

/// The least range around the addresses that a command was given.
class AddressHull {
public:
  void add(const void* address) {
    if (address) add(reinterpret_cast<uintptr_t>(address), reinterpret_cast<uintptr_t>(address));
  }
  void add(const AddressHull& other) { add(other.low_, other.high_); }
  void addAll() { add(0, UINTPTR_MAX); }
  bool isEmpty() const { return low_ > high_; }
  uintptr_t low() const { return low_; }
  uintptr_t high() const { return high_; }

private:
  void add(uintptr_t low, uintptr_t high) {
    low_ = std::min(low_, low);
    high_ = std::max(high_, high);
  }

  uintptr_t low_ = UINTPTR_MAX;
  uintptr_t high_ = 0;
};

/// The blocks of SVM and of unified shared memory in one context.
class SharedMemory {
public:
  struct Allocation {
    uintptr_t start = 0;
    size_t size = 0;
    /// The unknown type stands for SVM.
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
    cl_device_id device = nullptr;
    cl_mem_alloc_flags_intel flags = 0;
    /// Where the bytes come from; null for ordinary host memory.
    DeviceMemory* memory = nullptr;
    MemoryKind kind = MemoryKind::Managed;

    bool isUnified() const { return type != CL_MEM_TYPE_UNKNOWN_INTEL; }
    /// Whether a device with `own` memory, or the host for null, can use the block's addresses.
    bool isWithinReachOf(const DeviceMemory* own) const {
      return kind != MemoryKind::Device || memory == own;
    }
  };

  /// Chooses the `start` of `wanted`. `alignment` is zero or a power of two. Throws
  /// CL_MEM_OBJECT_ALLOCATION_FAILURE. The block starts as zeros, and holds `device`.
  void* allocate(Allocation wanted, size_t alignment, Counted* device = nullptr);
  /// Forgets the block that starts at `address`, whose bytes then last as long as the result. Null if there
  /// is none of that sort.
  std::shared_ptr<void> remove(const void* address, bool isUnified);
  /// The block that `address` lies in.
  std::optional<Allocation> blockAt(uintptr_t address) const;
  std::optional<Allocation> blockAt(const void* address) const {
    return blockAt(reinterpret_cast<uintptr_t>(address));
  }
  /// The bytes from `address` to the end of its block, if it lies in one.
  std::optional<size_t> bytesFrom(const void* address) const;

private:
  struct Block {
    Allocation allocation;
    std::shared_ptr<void> storage;
    Ref<Counted> device;
  };

  mutable Mutex mutex_;
  /// By falling address, so that `lower_bound` finds the block around an address.
  std::map<uintptr_t, Block, std::greater<>> blocks_;
};

} // namespace weft
