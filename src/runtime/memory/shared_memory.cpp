#include "runtime/memory/shared_memory.h"

#include "abi/cpu.h"
#include "base/arithmetic.h"

#include <bit>
#include <cstring>
#include <mutex>

namespace weft {
namespace {

std::shared_ptr<void> obtain(DeviceMemory* memory, MemoryKind kind, size_t size) {
  if (!memory) {
    auto storage = std::make_shared<HostMemory>(size);
    return {storage, storage->data()};
  }
  uint64_t address = memory->allocate(size, kind);
  std::shared_ptr<void> storage(std::bit_cast<void*>(address), [=](void*) { memory->free(address, kind); });
  if (kind == MemoryKind::Pinned)
    std::memset(storage.get(), 0, size);
  else
    memory->clear(address, size);
  return storage;
}

} // namespace

void* SharedMemory::allocate(Allocation wanted, size_t alignment, Counted* device) {
  alignment = std::max(alignment, abi::maxAlignment);
  std::shared_ptr storage = obtain(wanted.memory, wanted.kind, wanted.size + alignment - abi::maxAlignment);
  wanted.start = roundUp(reinterpret_cast<uintptr_t>(storage.get()), alignment);
  std::lock_guard lock(mutex_);
  blocks_.emplace(wanted.start, Block{wanted, std::move(storage), device});
  return std::bit_cast<void*>(wanted.start);
}

std::shared_ptr<void> SharedMemory::remove(const void* address, bool isUnified) {
  std::lock_guard lock(mutex_);
  auto found = blocks_.find(reinterpret_cast<uintptr_t>(address));
  if (found == blocks_.end() || found->second.allocation.isUnified() != isUnified) return nullptr;
  return std::move(blocks_.extract(found).mapped().storage);
}

std::optional<SharedMemory::Allocation> SharedMemory::blockAt(uintptr_t address) const {
  std::lock_guard lock(mutex_);
  auto found = blocks_.lower_bound(address);
  if (found == blocks_.end() || address - found->first >= found->second.allocation.size) return std::nullopt;
  return found->second.allocation;
}

std::optional<size_t> SharedMemory::bytesFrom(const void* address) const {
  auto position = reinterpret_cast<uintptr_t>(address);
  std::optional<Allocation> block = blockAt(position);
  return block ? std::optional(block->start + block->size - position) : std::nullopt;
}

} // namespace weft
