#include "base/os/exit_gate.h"

#include "base/os/process.h"
#include "base/os/sync.h"
#include "base/os/threads.h"

#include <cstdlib>

namespace weft {
namespace {

std::atomic<bool> isClosed = false;
std::atomic<int32_t> passes = 0;

void closeGate() {
  isClosed = true;
  for (int32_t left = passes; left > 0; left = passes) futexWait(passes, left);
}

struct MainThreadWatch {
  ~MainThreadWatch() { closeGate(); }
};

} // namespace

ExitGate::Pass::Pass() {
  ++passes;
  isValid_ = !isClosed;
}

ExitGate::Pass::~Pass() {
  if (--passes == 0 && isClosed) futexWake(passes);
}

void ExitGate::watch() {
  // The child of a fork has none of the threads that hold passes.
  [[maybe_unused]] static bool isWatched =
      std::atexit(closeGate) == 0 && onFork(nullptr, nullptr, [] { passes = 0; });
  if (threadId() == processId()) [[maybe_unused]]
    thread_local MainThreadWatch watch;
}

} // namespace weft
