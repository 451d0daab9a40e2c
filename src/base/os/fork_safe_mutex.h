#pragma once

#include "base/os/sync.h"
#include "base/os/threads.h"

#include <pthread.h>

namespace weft {

/// The process's one lock for `Guarded`. A fork waits for it, so that the child finds it free.
template <class Guarded>
Mutex& forkSafeMutex() {
  static Mutex mutex;
  [[maybe_unused]] static bool isWatched =
      onFork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

} // namespace weft
