#include "runtime/memory/host_memory.h"

#include "abi/cpu.h"
#include "base/arithmetic.h"
#include "runtime/objects/error.h"

#include <atomic>

namespace weft {
namespace {

/// Below this size the heap's own placement varies enough.
constexpr size_t staggeredSize = size_t{64} << 10;

/// An odd number of alignment units, so that 32 buffers in a row all differ within a 4 KiB page.
size_t nextStagger() {
  static std::atomic<size_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed) % 32 * 9 * abi::maxAlignment;
}

std::byte* alignUp(std::byte* address, size_t alignment) {
  return address + -reinterpret_cast<uintptr_t>(address) % alignment;
}

} // namespace

HostMemory::HostMemory(size_t size, Contents contents) {
  size_t stagger = size >= staggeredSize ? nextStagger() : 0;
  size_t extent = roundUp(size + stagger, abi::maxAlignment);
  if (size < Pages::hugePageBytes) {
    // There is no aligned `calloc`, and only that knows which pages are zero already.
    size_t padded = extent + abi::maxAlignment - 1;
    block_.reset(
        static_cast<std::byte*>(contents == Contents::Zero ? std::calloc(padded, 1) : std::malloc(padded)));
    require(block_ != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    data_ = alignUp(block_.get(), abi::maxAlignment) + stagger;
    return;
  }
  pages_ = Pages(extent + Pages::hugePageBytes, Pages::Dense);
  require(pages_.data() != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  std::byte* start = alignUp(pages_.data(), Pages::hugePageBytes);
  Pages::preferHuge(start, extent);
  data_ = start + stagger;
}

} // namespace weft
