#include "runtime/shared_memory.h"

#include "image/abi.h"

#include <bit>
#include <mutex>

namespace weft {

void* SharedMemory::allocate(size_t size, size_t alignment, DeviceMemory* device) {
  alignment = std::max(alignment, abi::maxAlignment);
  size_t extent = size + alignment - abi::maxAlignment;
  Block block{device ? HostMemory() : HostMemory(extent),
              {device ? std::bit_cast<std::byte*>(device->allocateShared(extent)) : nullptr, Free{device}},
              size};
  std::byte* data = device ? block.managed.get() : block.storage.data();
  auto first = reinterpret_cast<uintptr_t>(data);
  std::byte* start = data + (roundUp(first, alignment) - first);
  std::lock_guard lock(mutex_);
  blocks_.emplace(reinterpret_cast<uintptr_t>(start), std::move(block));
  return start;
}

void SharedMemory::free(const void* address) {
  std::unique_lock lock(mutex_);
  auto block = blocks_.extract(reinterpret_cast<uintptr_t>(address));
  // Unmapping a large block takes long.
  lock.unlock();
}

std::optional<SharedMemory::Extent> SharedMemory::blockAt(uintptr_t address) const {
  std::lock_guard lock(mutex_);
  auto found = blocks_.lower_bound(address);
  if (found == blocks_.end() || address - found->first >= found->second.size) return std::nullopt;
  return Extent{found->first, found->second.size};
}

std::optional<size_t> SharedMemory::bytesFrom(const void* address) const {
  auto position = reinterpret_cast<uintptr_t>(address);
  std::optional<Extent> block = blockAt(position);
  return block ? std::optional(block->start + block->size - position) : std::nullopt;
}

} // namespace weft
