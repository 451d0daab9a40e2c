#pragma once

#include <pthread.h>

#include <cstdint>
#include <span>
#include <string>

namespace weft {

/// Starts a thread that takes none of the application's signals, that may use all of the process's CPUs even
/// if the caller is pinned, and that nobody joins. False if the system refuses.
bool startDetached(const char* name, void* (*body)(void*), void* argument);

/// Keeps the calling thread on `cpus`, unless the process may no longer use any of them.
void confineThread(std::span<const uint32_t> cpus);

/// The calling thread's. It has another id after a fork.
int threadId();
std::string threadName();

void yieldCpu();
void sleepFor(uint64_t nanoseconds);

/// Has `before` called at each fork, and then one of the others in each process. False if memory is short.
bool onFork(void (*before)(), void (*inParent)(), void (*inChild)());

/// A pointer for each thread, which `release` is given when the thread ends. Unlike `thread_local` objects it
/// lasts through the exit handlers, which may still launch kernels.
class ThreadPointer {
public:
  explicit ThreadPointer(void (*release)(void*));
  void* get() const;
  /// False if memory is short.
  bool set(void* pointer) const;

private:
  pthread_key_t key_ = 0;
};

} // namespace weft
