#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace weft::cpu {

/// Shares numbered pieces of work among threads. Each seat of the pool has a run of pieces of its own, so
/// that a thread meets the same data, in its own cache and on its own node, launch after launch. A thread
/// that has finished its run takes from those of the next seats.
class WorkRanges {
public:
  WorkRanges(uint64_t pieces, uint32_t seats) : seats_(seats) {
    if (seats > 1) several_ = std::make_unique<Run[]>(seats);
    auto startOf = [&](uint64_t seat) { return pieces / seats * seat + pieces % seats * seat / seats; };
    for (uint32_t seat = 0; seat < seats; ++seat) {
      run(seat).next.store(startOf(seat), std::memory_order_relaxed);
      run(seat).end = startOf(seat + 1);
    }
  }

  /// Calls `body` with pieces until none is left. Any number of threads may do so at once, from any seats.
  template <class Body>
  void drain(uint32_t seat, Body body) {
    for (uint32_t distance = 0; distance < seats_; ++distance) {
      Run& own = run((seat + distance) % seats_);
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

  Run& run(uint32_t seat) { return several_ ? several_[seat] : only_; }

  uint32_t seats_;
  std::unique_ptr<Run[]> several_;
  Run only_;
};

} // namespace weft::cpu
