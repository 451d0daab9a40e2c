#include "runtime/memory/host_memory.h"

#include "abi/cpu.h"
#include "base/arithmetic.h"
#include "runtime/objects/error.h"

#include <atomic>

namespace weft {
namespace {

/// Below this size the heap's own placement varies enough.
constexpr size_t staggeredSize = size_t{64} << 10;

/// Small pages for more than this take longer to touch than a huge one.
constexpr size_t shortTail = Pages::hugePageBytes / 8;

/// An odd number of alignment units, so that 32 buffers in a row all differ within a 4 KiB page. It is never
/// zero, since many kernels read a little before a buffer's start and drop the value.
size_t nextStagger() {
  static std::atomic<size_t> count = 0;
  return (count.fetch_add(1, std::memory_order_relaxed) % 32 + 1) * 9 * abi::maxAlignment;
}

std::byte* alignUp(std::byte* address, size_t alignment) {
  return address + -reinterpret_cast<uintptr_t>(address) % alignment;
}

} // namespace

HostMemory::HostMemory(size_t size, Contents contents) : hasOwnPages_(size >= Pages::hugePageBytes) {
  if (size < staggeredSize) {
    // There is no aligned `calloc`.
    size_t padded = roundUp(size, abi::maxAlignment) + abi::maxAlignment - 1;
    small_.reset(
        static_cast<std::byte*>(contents == Contents::Zero ? std::calloc(padded, 1) : std::malloc(padded)));
    require(small_ != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    data_ = alignUp(small_.get(), abi::maxAlignment);
    return;
  }
  size_t stagger = nextStagger();
  size_t extent = size + stagger;
  if (extent <= HeapBlock::largest) {
    untouched_ = medium_.emplace(extent, contents == Contents::Zero).untouched();
  } else {
    if (extent % Pages::hugePageBytes >= shortTail) extent = roundUp(extent, Pages::hugePageBytes);
    large_ = Pages::huge(extent);
    untouched_ = {large_.data(), extent};
  }
  std::byte* start = medium_ ? medium_->data() : large_.data();
  require(start != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  data_ = start + stagger;
}

} // namespace weft
