#include "base/os/sync.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

namespace weft {

void futexWait(const std::atomic<int32_t>& word, int32_t expected) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, nullptr, nullptr, 0);
}

void futexWaitFor(const std::atomic<int32_t>& word, int32_t expected, uint64_t nanoseconds) {
  auto [seconds, rest] = std::div(static_cast<long>(nanoseconds), 1'000'000'000L);
  timespec limit{.tv_sec = seconds, .tv_nsec = rest};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, &limit, nullptr, 0);
}

void futexWake(const std::atomic<int32_t>& word, int32_t threads) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
}

uint64_t monotonicTime() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

uint64_t timerResolution() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return resolution.tv_nsec;
}

void Mutex::lockContended() {
  constexpr int spins = 200;
  for (int i = 0; i < spins; ++i) {
    relaxCpu();
    int32_t expected = Free;
    if (state_.load(std::memory_order_relaxed) == Free &&
        state_.compare_exchange_weak(expected, Held, std::memory_order_acquire))
      return;
  }
  while (state_.exchange(HeldWithSleepers, std::memory_order_acquire) != Free)
    futexWait(state_, HeldWithSleepers);
}

void Semaphore::post(int32_t count) {
  tokens_ += count;
  futexWake(tokens_, count);
}

void Semaphore::wait() {
  for (;;) {
    int32_t tokens = tokens_;
    if (tokens == 0)
      futexWait(tokens_, 0);
    else if (tokens_.compare_exchange_weak(tokens, tokens - 1))
      return;
  }
}

} // namespace weft
