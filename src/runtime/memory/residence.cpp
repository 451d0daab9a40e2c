#include "runtime/memory/residence.h"

#include "runtime/objects/error.h"
#include "runtime/profile/profile.h"

#include <bit>
#include <mutex>

namespace weft {
namespace {

constexpr uint64_t hostBit = 1;

void migrate(bool isToHost, size_t bytes, auto copy) {
  uint64_t start = monotonicTime();
  copy();
  if (profile::depth() != profile::Depth::Off) profile::addMigration(isToHost, bytes, start);
}

} // namespace

Residence::Residence(std::byte* host, size_t size, bool hasContents)
    : host_(host), size_(size), ranges_{{0, hasContents ? hostBit : 0}, {size, 0}} {}

Residence::~Residence() {
  if (isPinned_) copies_.front().memory->unpin(host_);
  for (Copy copy : copies_) copy.memory->free(copy.address, MemoryKind::Device);
}

size_t Residence::indexOf(DeviceMemory& memory) {
  auto found = std::ranges::find(copies_, &memory, &Copy::memory);
  if (found != copies_.end()) return found - copies_.begin();
  require(copies_.size() + 1 < std::numeric_limits<Holders>::digits, CL_OUT_OF_RESOURCES);
  copies_.reserve(copies_.size() + 1);
  copies_.push_back({&memory, memory.allocate(size_, MemoryKind::Device)});
  return copies_.size() - 1;
}

uint64_t Residence::addressIn(DeviceMemory& memory) {
  std::lock_guard lock(mutex_);
  return copies_[indexOf(memory)].address;
}

void Residence::pin() {
  std::lock_guard lock(mutex_);
  if (!isPinned_ && !copies_.empty()) isPinned_ = copies_.front().memory->pin(host_, size_);
}

std::map<size_t, Residence::Holders>::iterator Residence::splitAt(size_t offset) {
  auto around = std::prev(ranges_.upper_bound(offset));
  return around->first == offset ? around : ranges_.emplace_hint(std::next(around), offset, around->second);
}

void Residence::acquire(DeviceMemory* memory, size_t offset, size_t size, Access access) {
  std::lock_guard lock(mutex_);
  if (access != Access::Read) ++version_;
  size_t index = memory ? indexOf(*memory) : 0;
  Holders own = memory ? Holders{2} << index : hostBit;
  auto first = splitAt(offset);
  auto end = splitAt(offset + size);
  for (auto range = first; range != end; ++range) {
    auto& [begin, holders] = *range;
    size_t length = std::next(range)->first - begin;
    if (access != Access::Overwrite && holders == 0) {
      if (memory) memory->clear(copies_[index].address + begin, length);
      holders = hostBit;
    } else if (access != Access::Overwrite && !(holders & own)) {
      // From one device to another, bytes go by way of the host.
      if (!(holders & hostBit)) {
        Copy source = copies_[std::countr_zero(holders) - 1];
        migrate(true, length,
                [&] { source.memory->download(host_ + begin, source.address + begin, length); });
        holders |= hostBit;
      }
      if (memory)
        migrate(false, length,
                [&] { memory->upload(copies_[index].address + begin, host_ + begin, length); });
    }
    holders = access == Access::Read ? holders | own : own;
  }
  if (first != ranges_.begin()) --first;
  for (auto next = std::next(first); next->first != size_ && next->first <= offset + size;
       next = std::next(first)) {
    if (next->second == first->second)
      ranges_.erase(next);
    else
      first = next;
  }
}

} // namespace weft
