#pragma once

#include "runtime/objects/event.h"

#include <mutex>
#include <optional>

namespace weft::host {

/// What a `clk_event_t` points to. Kernels count their references as the application does.
class DeviceEvent final : public Counted {
public:
  /// In nanoseconds from the command's start: to its own end, and to that of all that it has enqueued.
  using Times = std::array<uint64_t, 2>;

  Ref<Event> event;

  /// Stores the times at `target`, now or as soon as they are known.
  void captureTimes(Times* target) {
    std::lock_guard lock(mutex_);
    if (times_)
      *target = *times_;
    else
      targets_.push_back(target);
  }

  void setTimes(Times times) {
    std::lock_guard lock(mutex_);
    times_ = times;
    for (Times* target : targets_) *target = times;
  }

private:
  Mutex mutex_;
  std::optional<Times> times_;
  std::vector<Times*> targets_;
};

} // namespace weft::host
