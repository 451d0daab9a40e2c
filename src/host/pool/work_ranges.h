#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace weft::host {

/// Shares numbered pieces of work among threads. Each thread of the pool has a run of pieces of its own, so
/// that a thread meets the same data, in its own cache and on its own node, launch after launch. A thread
/// that has finished its run takes from those of the next threads.
class WorkRanges {
public:
  WorkRanges(uint64_t pieces, uint32_t threads) : threads_(threads) {
    if (threads > 1) several_ = std::make_unique<Run[]>(threads);
    auto startOf = [&](uint64_t thread) {
      return pieces / threads * thread + pieces % threads * thread / threads;
    };
    for (uint32_t thread = 0; thread < threads; ++thread) {
      run(thread).next.store(startOf(thread), std::memory_order_relaxed);
      run(thread).end = startOf(thread + 1);
    }
  }

  /// Calls `body` with pieces until none is left. Any number of threads may do so at once, from any threads.
  template <class Body>
  void drain(uint32_t thread, Body body) {
    for (uint32_t distance = 0; distance < threads_; ++distance) {
      Run& own = run((thread + distance) % threads_);
      while (own.next.load(std::memory_order_relaxed) < own.end)
        if (uint64_t piece = own.next.fetch_add(1, std::memory_order_relaxed); piece < own.end) body(piece);
    }
  }

private:
  /// Padded, so that no two counters share a cache line or its prefetched partner.
  struct Run {
    std::atomic<uint64_t> next;
    uint64_t end;
    char padding[112];
  };

  Run& run(uint32_t thread) { return several_ ? several_[thread] : only_; }

  uint32_t threads_;
  std::unique_ptr<Run[]> several_;
  Run only_;
};

} // namespace weft::host
