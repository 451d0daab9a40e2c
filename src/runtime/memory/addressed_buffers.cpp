#include "runtime/memory/addressed_buffers.h"

#include "runtime/memory/buffer.h"

#include <mutex>

namespace weft {

void AddressedBuffers::add(Buffer& buffer, std::span<const uint64_t> starts) {
  decltype(buffers_) added;
  for (uint64_t start : starts) added.emplace(start, &buffer);
  std::lock_guard lock(mutex_);
  buffers_.merge(added);
}

void AddressedBuffers::remove(const Buffer& buffer, std::span<const uint64_t> starts) {
  std::lock_guard lock(mutex_);
  for (uint64_t start : starts)
    for (auto [entry, end] = buffers_.equal_range(start); entry != end;)
      entry = entry->second == &buffer ? buffers_.erase(entry) : std::next(entry);
}

Ref<Buffer> AddressedBuffers::find(uint64_t address) {
  std::lock_guard lock(mutex_);
  auto found = buffers_.lower_bound(address);
  bool isInside = found != buffers_.end() && address - found->first <= found->second->size();
  return Ref<Buffer>::ifAlive(isInside ? found->second : nullptr);
}

} // namespace weft
