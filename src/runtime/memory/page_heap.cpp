#include "runtime/memory/page_heap.h"

#include "base/arithmetic.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/pages.h"

#include <boost/icl/interval_set.hpp>

#include <cstring>
#include <map>

namespace weft {
namespace {

constexpr size_t pageBytes = 4096;
constexpr size_t chunkBytes = 2 * HeapBlock::largest;
/// A page at each end is left out, so the free ranges of two chunks never join.
constexpr size_t usableBytes = chunkBytes - 2 * pageBytes;

using Range = boost::icl::right_open_interval<uintptr_t>;

struct Chunk {
  Pages pages;
  /// Nothing beyond these has been handed out, so it is all zeros.
  size_t usedBytes = 0;
};

struct Heap {
  /// By their first usable addresses.
  std::map<uintptr_t, Chunk> chunks;
  boost::icl::interval_set<uintptr_t, std::less, Range> free;

  auto chunkAt(uintptr_t address) { return std::prev(chunks.upper_bound(address)); }

  /// The lowest free address with room for `size`; zero if the system refuses.
  uintptr_t findRoom(size_t size) {
    for (const Range& range : free)
      if (boost::icl::length(range) >= size) return range.lower();
    Pages pages = Pages::huge(chunkBytes);
    if (!pages.data()) return 0;
    uintptr_t start = reinterpret_cast<uintptr_t>(pages.data()) + pageBytes;
    chunks.emplace(start, Chunk{std::move(pages)});
    free += Range(start, start + usableBytes);
    return start;
  }
};

/// Never destroyed, since exit handlers may still release buffers. Requires the lock.
Heap& heap() {
  static auto* only = new Heap;
  return *only;
}

} // namespace

HeapBlock::HeapBlock(size_t size, bool isZeroed) : size_(roundUp(size, pageBytes)) {
  std::unique_lock lock(forkSafeMutex<Heap>());
  uintptr_t start = heap().findRoom(size_);
  if (!start) return;
  heap().free -= Range(start, start + size_);
  Chunk& chunk = heap().chunkAt(start)->second;
  size_t offset = start - reinterpret_cast<uintptr_t>(chunk.pages.data());
  size_t used = chunk.usedBytes > offset ? std::min(chunk.usedBytes - offset, size_) : 0;
  size_t touched = roundUp(chunk.usedBytes, Pages::hugePageBytes);
  chunk.usedBytes = std::max(chunk.usedBytes, offset + size_);
  data_ = chunk.pages.data() + offset;
  untouched_ = {chunk.pages.data() + touched, roundUp(chunk.usedBytes, Pages::hugePageBytes) - touched};
  lock.unlock();
  if (isZeroed) std::memset(data_, 0, used);
}

HeapBlock::~HeapBlock() try {
  if (!data_) return;
  auto start = reinterpret_cast<uintptr_t>(data_);
  std::lock_guard lock(forkSafeMutex<Heap>());
  Heap& own = heap();
  own.free += Range(start, start + size_);
  auto isEmpty = [](const Range& range) { return boost::icl::length(range) == usableBytes; };
  // One empty chunk stays, for a program that keeps making and releasing a buffer.
  if (Range around = *own.free.find(start); isEmpty(around) && std::ranges::count_if(own.free, isEmpty) > 1) {
    own.free -= around;
    own.chunks.erase(around.lower());
  }
} catch (const std::bad_alloc&) {
  // The block is never used again.
  return;
}

} // namespace weft
