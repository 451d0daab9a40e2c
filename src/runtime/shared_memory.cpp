#include "runtime/shared_memory.h"

#include "image/abi.h"

#include <mutex>

namespace weft {

void* SharedMemory::allocate(size_t size, size_t alignment) {
  alignment = std::max(alignment, abi::maxAlignment);
  HostMemory storage(size + alignment - abi::maxAlignment);
  auto first = reinterpret_cast<uintptr_t>(storage.data());
  std::byte* start = storage.data() + (roundUp(first, alignment) - first);
  std::lock_guard lock(mutex_);
  blocks_.emplace(reinterpret_cast<uintptr_t>(start), Block{std::move(storage), size});
  return start;
}

void SharedMemory::free(const void* address) {
  std::unique_lock lock(mutex_);
  auto block = blocks_.extract(reinterpret_cast<uintptr_t>(address));
  // Unmapping a large block takes long.
  lock.unlock();
}

std::optional<size_t> SharedMemory::bytesFrom(const void* address) const {
  auto position = reinterpret_cast<uintptr_t>(address);
  std::lock_guard lock(mutex_);
  auto found = blocks_.lower_bound(position);
  if (found == blocks_.end() || position - found->first >= found->second.size) return std::nullopt;
  return found->second.size - (position - found->first);
}

} // namespace weft
