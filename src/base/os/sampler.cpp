#include "base/os/sampler.h"

#include "base/os/sync.h"
#include "base/os/threads.h"

#include <sys/resource.h>
#include <ucontext.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <new>
#include <utility>

namespace weft {

/// A thread keeps its own until it ends.
struct Sampler::Timer {
  timer_t id{};
  /// The child of a fork has no timers, and its thread another id.
  int thread = 0;
  std::atomic<Listener> listener = nullptr;
  void* context = nullptr;
};

namespace {

void handle(int, siginfo_t* signal, void* state) {
  if (signal->si_code != SI_TIMER) return;
  const auto& timer = *static_cast<const Sampler::Timer*>(signal->si_value.sival_ptr);
  const mcontext_t& registers = static_cast<ucontext_t*>(state)->uc_mcontext;
#if defined(__x86_64__)
  uintptr_t instruction = registers.gregs[REG_RIP];
#else
  uintptr_t instruction = registers.pc;
#endif
  int error = errno;
  if (Sampler::Listener listener = timer.listener)
    listener(timer.context, instruction, 1 + signal->si_overrun);
  errno = error;
}

/// A real-time signal that the application does not use, so that its own profiler keeps SIGPROF. Zero if
/// there is none.
int claimSignal() {
  for (int number = SIGRTMAX - 2; number >= SIGRTMIN; --number) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    // The unwinder's first use may allocate.
    Sampler::callerWithin(0, 0);
    if (sigaction(number, &action, nullptr) == 0) return number;
  }
  return 0;
}

int ownSignal() {
  static const int number = claimSignal();
  return number;
}

Sampler::Timer* timerOfThisThread() {
  static const ThreadPointer timers([](void* own) {
    auto* timer = static_cast<Sampler::Timer*>(own);
    if (timer->thread == threadId()) timer_delete(timer->id);
    delete timer;
  });
  auto* timer = static_cast<Sampler::Timer*>(timers.get());
  if (!timer) timers.set(timer = new (std::nothrow) Sampler::Timer);
  if (!timer || timer->thread == threadId()) return timer;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = ownSignal();
  event.sigev_value.sival_ptr = timer;
  event._sigev_un._tid = threadId();
  // A timer of CPU time would fire only on the scheduler's ticks.
  if (event.sigev_signo == 0 || timer_create(CLOCK_MONOTONIC, &event, &timer->id) != 0) return nullptr;
  timer->thread = threadId();
  return timer;
}

void set(const Sampler::Timer& timer, uint64_t first, uint64_t interval) {
  auto spell = [](uint64_t nanoseconds) {
    constexpr uint64_t second = 1'000'000'000;
    return timespec{static_cast<time_t>(nanoseconds / second), static_cast<long>(nanoseconds % second)};
  };
  itimerspec times{spell(interval), spell(first)};
  timer_settime(timer.id, 0, &times, nullptr);
}

} // namespace

Sampler::Sampler(uint64_t first, uint64_t interval, Listener listener, void* context)
    : timer_(timerOfThisThread()) {
  if (!timer_) return;
  timer_->context = context;
  timer_->listener = listener;
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, ownSignal());
  pthread_sigmask(SIG_UNBLOCK, &own, &blocked_);
  set(*timer_, first, interval);
}

Sampler::~Sampler() {
  if (!timer_) return;
  timer_->listener = nullptr;
  set(*timer_, 0, 0);
  if (sigismember(&blocked_, ownSignal())) pthread_sigmask(SIG_SETMASK, &blocked_, nullptr);
}

uint64_t Sampler::cost() {
  static std::atomic<uint64_t> known = UINT64_MAX;
  if (known != UINT64_MAX) return known;
  constexpr uint64_t interval = 60'000;
  std::array<uint64_t, 7> pauses{};
  std::atomic<size_t> taken = 0;
  auto count = [](void* own, uintptr_t, uint32_t) { ++*static_cast<std::atomic<size_t>*>(own); };
  Sampler sampler(interval, interval, count, &taken);
  // The clock jumps where a sample has come between two readings.
  uint64_t last = monotonicTime();
  for (uint64_t end = last + 2 * interval * pauses.size(); taken < pauses.size() && last < end;) {
    uint64_t now = monotonicTime();
    uint64_t& pause = pauses[taken % pauses.size()];
    pause = std::max(pause, now - std::exchange(last, now));
  }
  std::ranges::sort(pauses);
  return known = pauses[pauses.size() / 2];
}

uintptr_t Sampler::callerWithin(uintptr_t start, uintptr_t end) {
  struct Search {
    uintptr_t start, end, found;
    int frames;
  } search{start, end, 0, 16};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& own = *static_cast<Search*>(state);
        if (uintptr_t address = _Unwind_GetIP(frame); address >= own.start && address < own.end)
          own.found = address;
        return own.found != 0 || --own.frames == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &search);
  return search.found;
}

uint64_t pageFaults() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

} // namespace weft
