#include "base/os/threads.h"

#include "base/os/affinity.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace weft {
namespace {

/// Without `cpus`, the thread has the caller's.
bool createThread(pthread_t& thread, [[maybe_unused]] const AffinityMask* cpus, void* (*body)(void*),
                  void* argument) {
  constexpr size_t stackBytes = size_t{16} << 20;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, stackBytes);
  // Android has no such attribute, and moves an app's threads between CPUs itself.
#ifndef __ANDROID__
  if (cpus) pthread_attr_setaffinity_np(&attributes, sizeof *cpus, cpus->data());
#endif
  bool started = pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

} // namespace

bool startDetached(const char* name, void* (*body)(void*), void* argument) {
  sigset_t blocked;
  sigfillset(&blocked);
  // A fault in a kernel must still reach the application's crash handler.
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  sigset_t previous;
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread{};
  // The process may have been moved off all its CPUs, and a sandbox may forbid choosing any.
  bool started = createThread(thread, &processAffinity(), body, argument) ||
                 createThread(thread, nullptr, body, argument);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (started) {
    pthread_setname_np(thread, name);
    pthread_detach(thread);
  }
  return started;
}

void confineThread(std::span<const uint32_t> cpus) {
  AffinityMask mask{};
  for (uint32_t cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

int threadId() { return static_cast<int>(syscall(SYS_gettid)); }

std::string threadName() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

void yieldCpu() { sched_yield(); }

void sleepFor(uint64_t nanoseconds) {
  constexpr uint64_t second = 1'000'000'000;
  timespec length{static_cast<time_t>(nanoseconds / second), static_cast<long>(nanoseconds % second)};
  nanosleep(&length, nullptr);
}

bool onFork(void (*before)(), void (*inParent)(), void (*inChild)()) {
  return pthread_atfork(before, inParent, inChild) == 0;
}

ThreadPointer::ThreadPointer(void (*release)(void*)) { pthread_key_create(&key_, release); }
void* ThreadPointer::get() const { return pthread_getspecific(key_); }
bool ThreadPointer::set(void* pointer) const { return pthread_setspecific(key_, pointer) == 0; }

} // namespace weft
