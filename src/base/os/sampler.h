// Interrupts a thread at intervals, to see where it is. The signal's handler is installed by the first use.
#pragma once

#include <csignal>
#include <cstdint>

namespace weft {

/// Samples the calling thread while it lives, unless the system refuses a timer or has no free signal.
class Sampler {
public:
  /// Runs in the signal's handler. The sample stands for so many intervals.
  using Listener = void (*)(void* context, uintptr_t instruction, uint32_t intervals);

  /// In nanoseconds. Neither may be zero.
  Sampler(uint64_t first, uint64_t interval, Listener listener, void* context);
  Sampler(const Sampler&) = delete;
  ~Sampler();

  /// About the nanoseconds that a sample takes from a thread. The first call measures that, on a thread that
  /// is not being sampled.
  static uint64_t cost();

  /// For a listener: the innermost return address on the stack that lies in the range, or zero.
  static uintptr_t callerWithin(uintptr_t start, uintptr_t end);

  struct Timer;

private:
  Timer* timer_;
  sigset_t blocked_{};
};

/// Those of the calling thread so far.
uint64_t pageFaults();

} // namespace weft
