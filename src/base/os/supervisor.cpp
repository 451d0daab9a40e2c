#include "base/os/supervisor.h"

#include "base/limits.h"
#include "base/os/process.h"
#include "base/os/sync.h"

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;

/// A thread cannot touch more than some tens of megabytes in this time.
constexpr long pollNanoseconds = 20'000'000;
/// Larger than any frame, so that an overflow cannot step over it.
constexpr size_t guardBytes = size_t{1} << 20;
/// Enough for LLVM's account of a crash.
constexpr size_t signalStackBytes = size_t{128} << 10;
constexpr Clock::time_point never = Clock::time_point::max();

/// What the two threads and the signal handler share.
struct State {
  Refusal refusal = nullptr;
  /// Set when the supervisor should look at the rest.
  std::atomic<int32_t> news = 0;
  std::atomic<int> watches = 0;
  std::atomic<Clock::time_point> deadline = never;
  std::atomic<bool> hasOverflowed = false;
  std::atomic<bool> hasFinished = false;
  struct sigaction crashAction{};
};

constinit State state;
constinit thread_local uintptr_t stackEnd = 0;

void postNews() {
  state.news = 1;
  futexWake(state.news);
}

void onFault(int signal, siginfo_t* fault, void*) {
  auto address = reinterpret_cast<uintptr_t>(fault->si_addr);
  bool isSent = fault->si_code <= 0;
  if (!isSent && address + guardBytes >= stackEnd && address < stackEnd + guardBytes && stackEnd != 0) {
    // This thread may hold the allocator's lock, so the other one speaks.
    state.hasOverflowed = true;
    postNews();
    for (;;) pause();
  }
  // On return the fault happens again.
  sigaction(signal, &state.crashAction, nullptr);
  if (isSent) raise(signal);
}

void noteStackEnd() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* end = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &end, &size);
  pthread_attr_destroy(&attributes);
  stackEnd = reinterpret_cast<uintptr_t>(end);
}

/// Requires: this thread has a stack for signals, as LLVM's handlers give it.
void catchOverflow() {
  noteStackEnd();
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_ONSTACK | SA_SIGINFO;
  sigaction(SIGSEGV, &action, &state.crashAction);
}

struct Job {
  std::function<void()> prepare;
  std::function<int()> body;
  int result = EXIT_FAILURE;
};

void* runJob(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  job.prepare();
  catchOverflow();
  job.result = job.body();
  state.hasFinished = true;
  postNews();
  return nullptr;
}

void* runHelper(void* body) {
  std::array<std::byte, signalStackBytes> memory;
  stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
  noteStackEnd();
  (*static_cast<std::function<void()>*>(body))();
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, nullptr);
  return nullptr;
}

/// Returns an error's number, or zero.
int startGuarded(pthread_t& thread, size_t spareBytes, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, spareBytes + limits::stack.value());
  pthread_attr_setguardsize(&attributes, guardBytes);
  int error = pthread_create(&thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  return error;
}

void awaitNews() {
  if (state.watches == 0)
    futexWait(state.news, 0);
  else
    futexWaitFor(state.news, 0, pollNanoseconds);
  state.news = 0;
}

void checkLimits() {
  if (state.hasOverflowed)
    abandonBuild("the program nests or chains so deeply that the compiler's stack exceeds " +
                 limits::stack.describe());
  if (Clock::now() > state.deadline.load())
    abandonBuild("the build's time exceeds " + limits::buildSeconds.describe());
  if (state.watches != 0 && residentBytes() > limits::buildMemory.value())
    abandonBuild("the compiler's memory exceeds " + limits::buildMemory.describe());
}

} // namespace

int supervise(const std::function<void()>& prepare, const std::function<int()>& body, Refusal refusal,
              size_t spareBytes) {
  state.refusal = refusal;
  Job job{prepare, body};
  pthread_t thread{};
  if (int error = startGuarded(thread, spareBytes, runJob, &job))
    abandonBuild("the system refuses a thread with a stack of " + limits::stack.describe() + ": " +
                 std::strerror(error));
  for (awaitNews(); !state.hasFinished; awaitNews()) checkLimits();
  pthread_join(thread, nullptr);
  return job.result;
}

Helper::Helper(std::function<void()> body)
    : body_(std::move(body)), hasThread_(startGuarded(thread_, signalStackBytes, runHelper, &body_) == 0) {}

Helper::~Helper() {
  if (hasThread_)
    pthread_join(thread_, nullptr);
  else
    body_();
}

void abandonBuild(const std::string& reason) {
  if (state.refusal) state.refusal(reason);
  std::fprintf(stderr, "error: %s\n", reason.c_str());
  std::_Exit(EXIT_FAILURE);
}

Watch::Watch(Kind kind) : ownsDeadline(kind == Timed && state.deadline.load() == never) {
  if (ownsDeadline) state.deadline = Clock::now() + std::chrono::seconds(limits::buildSeconds.value());
  if (state.watches++ == 0 && state.refusal) postNews();
}

Watch::~Watch() {
  if (ownsDeadline) state.deadline = never;
  --state.watches;
}

} // namespace weft
