// Locks, sleeps and clocks whose whole state is in plain memory, so that a forked child can go on using them.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

/// Sleeps unless `word` differs from `expected`. May return for no reason.
void futexWait(const std::atomic<int32_t>& word, int32_t expected);
void futexWaitFor(const std::atomic<int32_t>& word, int32_t expected, uint64_t nanoseconds);
void futexWake(const std::atomic<int32_t>& word, int32_t threads = INT32_MAX);

/// Nanoseconds on the clock that profiling reports.
uint64_t monotonicTime();
uint64_t timerResolution();

/// One step of a spin loop.
inline void relaxCpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// A lock for short sections: it spins briefly before it sleeps.
class Mutex {
public:
  void lock() {
    int32_t expected = Free;
    if (!state_.compare_exchange_strong(expected, Held, std::memory_order_acquire)) lockContended();
  }
  bool tryLock() {
    int32_t expected = Free;
    return state_.compare_exchange_strong(expected, Held, std::memory_order_acquire);
  }
  void unlock() {
    if (state_.exchange(Free, std::memory_order_release) == HeldWithSleepers) futexWake(state_, 1);
  }

private:
  enum State : int32_t { Free, Held, HeldWithSleepers };
  void lockContended();

  std::atomic<int32_t> state_ = Free;
};

class Semaphore {
public:
  void post(int32_t count);
  void wait();
  /// Requires that no thread waits.
  void reset() { tokens_ = 0; }

private:
  std::atomic<int32_t> tokens_ = 0;
};

} // namespace weft
