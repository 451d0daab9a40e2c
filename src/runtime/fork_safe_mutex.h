#pragma once

#include "runtime/sync.h"

#include <pthread.h>

namespace weft {

/// The process's one lock for `Guarded`. A fork waits for it, so that the child finds it free.
template <class Guarded>
Mutex& forkSafeMutex() {
  static Mutex mutex;
  [[maybe_unused]] static int forkHandlers =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

} // namespace weft
