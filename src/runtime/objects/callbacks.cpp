#include "runtime/objects/callbacks.h"

#include "base/os/fork_safe_mutex.h"
#include "base/os/threads.h"

#include <ctime>
#include <memory>

namespace weft {
namespace {

/// Callbacks that are put off over two ticks go to another thread. Few callbacks that do not block last so
/// long.
constexpr timespec tick{.tv_sec = 0, .tv_nsec = 10'000'000};
/// A chain may be endless, so a thread with other work follows only this many of its links.
constexpr uint64_t mostLinks = 1000;

/// One thread, while it runs callbacks.
class Runner {
public:
  static inline thread_local Runner* current = nullptr;

  Runner() { current = this; }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() {
    current = nullptr;
    if (!isWatched_) return;
    std::lock_guard lock(mutex());
    for (Runner** link = &watched; *link; link = &(*link)->next_) {
      if (*link != this) continue;
      *link = next_;
      break;
    }
  }

  void run(Callbacks due, uint64_t links) {
    for (uint64_t link = 1; !due.empty(); ++link) {
      for (; !due.empty(); due.pop_front()) due.front()();
      if (!isWatched_) return;
      std::lock_guard lock(mutex());
      if (link >= links) handOverLocked();
      due.swap(putOff_);
      sawTick_ = false;
    }
  }

  void putOff(Callbacks due) {
    [[maybe_unused]] static bool isWatched = onFork(nullptr, nullptr, [] {
      watched = nullptr;
      hasWatcher = false;
    });
    std::lock_guard lock(mutex());
    putOff_.splice(putOff_.end(), due);
    if (!std::exchange(isWatched_, true)) next_ = std::exchange(watched, this);
    if (!hasWatcher) hasWatcher = startDetached("weft-timer", watch, nullptr);
  }

  void handOver() {
    if (!isWatched_) return;
    std::lock_guard lock(mutex());
    handOverLocked();
  }

private:
  static Mutex& mutex() { return forkSafeMutex<Runner>(); }

  /// Ends when it finds nothing put off.
  static void* watch(void*) {
    for (;;) {
      nanosleep(&tick, nullptr);
      std::lock_guard lock(mutex());
      hasWatcher = false;
      for (Runner* runner = watched; runner; runner = runner->next_) {
        if (runner->putOff_.empty()) continue;
        hasWatcher = true;
        if (std::exchange(runner->sawTick_, true)) runner->handOverLocked();
      }
      if (!hasWatcher) return nullptr;
    }
  }

  /// Without a thread for them, the callbacks stay.
  void handOverLocked() {
    if (putOff_.empty()) return;
    auto body = [](void* argument) -> void* {
      std::unique_ptr<Callbacks> due(static_cast<Callbacks*>(argument));
      Runner().run(std::move(*due), UINT64_MAX);
      return nullptr;
    };
    auto* due = new (std::nothrow) Callbacks;
    if (!due) return;
    due->swap(putOff_);
    sawTick_ = false;
    if (startDetached("weft-callback", body, due)) return;
    due->swap(putOff_);
    delete due;
  }

  /// The runners that have put something off.
  static inline Runner* watched = nullptr;
  static inline bool hasWatcher = false;

  /// Only its own thread uses this. All else requires `mutex`.
  bool isWatched_ = false;
  bool sawTick_ = false;
  Runner* next_ = nullptr;
  Callbacks putOff_;
};

} // namespace

void runCallbacks(Callbacks due) {
  if (due.empty()) return;
  if (Runner::current) return Runner::current->putOff(std::move(due));
  Runner().run(std::move(due), mostLinks);
}

bool isInCallback() { return Runner::current != nullptr; }

void handOverCallbacks() {
  if (Runner::current) Runner::current->handOver();
}

} // namespace weft
