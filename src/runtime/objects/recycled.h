#pragma once

#include "base/sanitizers.h"

#include <atomic>
#include <cstddef>
#include <new>
#include <utility>

namespace weft {

/// Makes a final class reuse its objects' memory. Commands are made on one thread and destroyed on another,
/// which otherwise has the two wait on the allocator's lock.
template <class T>
class Recycled {
public:
  static void* operator new(size_t size) {
    static_assert(alignof(T) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__);
    thread_local Stock stock;
    if (!stock.first && returned.first.load(std::memory_order_relaxed)) {
      // Taking the whole list needs no look at a block that another thread may be taking too.
      stock.first = returned.first.exchange(nullptr, std::memory_order_acquire);
      returned.count.store(0, std::memory_order_relaxed);
    }
    return stock.first ? std::exchange(stock.first, stock.first->next) : ::operator new(size);
  }

  static void operator delete(void* memory) {
    // AddressSanitizer must see every object go, to catch a later use.
    if (hasAddressSanitizer) return ::operator delete(memory);
    if (returned.count.fetch_add(1, std::memory_order_relaxed) >= mostKept) {
      returned.count.store(mostKept, std::memory_order_relaxed);
      return ::operator delete(memory);
    }
    auto* block = new (memory) Block{returned.first.load(std::memory_order_relaxed)};
    while (!returned.first.compare_exchange_weak(block->next, block, std::memory_order_release,
                                                 std::memory_order_relaxed)) {
    }
  }

private:
  friend T;
  Recycled() = default;

  struct Block {
    Block* next;
  };
  /// One thread's blocks.
  struct Stock {
    ~Stock() {
      while (first) ::operator delete(std::exchange(first, first->next));
    }
    Block* first = nullptr;
  };
  struct alignas(64) Returned {
    std::atomic<Block*> first{nullptr};
    std::atomic<size_t> count{0};
  };

  static constexpr size_t mostKept = 1024;
  static inline Returned returned;
};

} // namespace weft
