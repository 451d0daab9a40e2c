// Runs the fibres of all FPGA devices.
#pragma once

#include "devices/fpga/deadlock.h"
#include "devices/fpga/fibre.h"

#include <mutex>

namespace weft::fpga {

/// One lock guards the scheduler and every channel. It is held while switching fibres, and never while a
/// kernel computes. Passing a packet between threads costs more than most kernels do with it, so one thread
/// runs all fibres, and others join in only while fibres run long between switches.
///
/// The threads are not the CPU device's: a design may run for ever, and must not starve the copies and plain
/// kernels that it waits for.
class Scheduler {
public:
  static Scheduler& instance();
  Mutex& mutex() { return mutex_; }

  /// These take the lock.
  void start(std::unique_ptr<Fibre> fibre);
  /// Ends the design's autorun kernels.
  void stop(const Design& design);
  /// The host has used a pipe.
  void notePipeChange();
  /// Waits as `Event::sleepUntilEnded` does, in a way that counts towards a deadlock.
  void sleepUntilEnded(const Event& event);
  /// The threads that do so.
  std::vector<int> waiters();

  // The rest are for the running fibre, and require the lock.

  /// Suspends it until another fibre wakes it.
  void block(Fibre& fibre, Fibres& waiters) {
    waiters.push_back(fibre);
    fibre.suspend();
  }
  void wake(Fibre& fibre) {
    fibre.unlink();
    ready_.push_back(fibre);
  }
  /// Suspends it until it is worth looking at a file again.
  void awaitInput(Fibre& fibre) { block(fibre, awaitingInput_); }
  /// Gives the others a turn after an attempt that failed.
  void poll(Fibre& fibre);
  /// The same between two runs of an autorun kernel.
  void restart(Fibre& fibre);
  /// A packet has moved.
  void noteProgress() {
    idlePolls_ = 0;
    ++progress_;
  }
  [[noreturn]] void finish(Fibre& fibre, std::string failure);

  /// Those that wait for any pipe to change.
  Fibres& pipeWaiters() { return pipeWaiters_; }
  void wakePipeWaiters() {
    ready_.splice(ready_.end(), pipeWaiters_);
    noteProgress();
  }

private:
  using Lock = std::unique_lock<Mutex>;

  Scheduler();
  void callThread();
  void runThread();
  void runFibres(Lock& lock);
  void retire(Fibre& fibre, Lock& lock);
  bool watch(Lock& lock);
  void review(Lock& lock);
  bool hasWork() const { return !ready_.empty() && !isParked_; }

  Mutex mutex_;
  std::vector<std::unique_ptr<Fibre>> fibres_;
  Fibres ready_;
  Fibres awaitingInput_;
  Fibres pipeWaiters_;
  /// The fibres that the host has launched.
  size_t launched_ = 0;
  /// Autorun kernels do nothing but poll, so they rest until the next launch.
  bool isParked_ = false;
  uint64_t switches_ = 0;
  uint64_t progress_ = 0;
  uint64_t idlePolls_ = 0;

  const uint32_t mostThreads_;
  uint32_t threads_ = 0;
  uint32_t running_ = 0;
  uint32_t sleeping_ = 0;
  bool hasWatcher_ = false;
  /// Fibres run long enough between switches to be worth another thread.
  bool isCoarse_ = false;
  Semaphore alarm_;
  /// Changes with each launch, and when the host uses a pipe, which ends the watcher's nap.
  std::atomic<int32_t> launches_ = 0;
  DeadlockWatch deadlocks_;
};

} // namespace weft::fpga
