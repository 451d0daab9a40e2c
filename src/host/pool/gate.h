#pragma once

#include <atomic>
#include <cstdint>

namespace weft::host {

class Task;

/// Lets spinning workers into one task, and out again, without the pool's lock. Passing that from hand to
/// hand would take longer than a short launch. To the pool, all of these guests are one participant.
class alignas(128) Gate {
public:
  /// These four require the pool's lock.
  bool isFree() const { return task_ == nullptr; }
  bool leadsTo(const Task& task) const { return task_ == &task; }
  void open(Task& task) {
    task_ = &task;
    state_.store(isOpen, std::memory_order_release);
  }
  void free() {
    task_ = nullptr;
    state_.store(0, std::memory_order_relaxed);
  }

  uint32_t guests() const { return state_.load(std::memory_order_relaxed) / guest; }

  /// Null unless the gate is open.
  Task* enter() {
    for (uint32_t state = state_.load(std::memory_order_relaxed); state & isOpen;)
      if (state_.compare_exchange_weak(state, state + guest, std::memory_order_acquire)) return task_;
    return nullptr;
  }

  /// A guest leaves when no work is left, and so shuts the gate. Returns whether it was the last.
  bool leave() {
    if (state_.load(std::memory_order_relaxed) & isOpen) state_.fetch_and(~isOpen, std::memory_order_relaxed);
    return state_.fetch_sub(guest, std::memory_order_acq_rel) == guest;
  }

  /// For a participant that has found no work left. Returns whether this has shut the gate on an empty room.
  /// Requires the pool's lock.
  bool shut(const Task& task) {
    return leadsTo(task) && state_.fetch_and(~isOpen, std::memory_order_acq_rel) == isOpen;
  }

private:
  static constexpr uint32_t isOpen = 1;
  static constexpr uint32_t guest = 2;

  std::atomic<uint32_t> state_ = 0;
  Task* task_ = nullptr;
};

} // namespace weft::host
