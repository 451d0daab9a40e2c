#include "runtime/system.h"

#include "runtime/affinity.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace weft {

namespace {

/// Without `cpus`, the thread has the caller's.
bool createThread(pthread_t& thread, const AffinityMask* cpus, void* (*body)(void*), void* argument) {
  constexpr size_t stackBytes = size_t{16} << 20;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, stackBytes);
  if (cpus) pthread_attr_setaffinity_np(&attributes, sizeof *cpus, cpus->data());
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

std::string environmentVariable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::optional<std::string> readFile(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string bytes;
  std::array<char, 16384> block;
  for (;;) {
    ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count > 0)
      bytes.append(block.data(), count);
    else if (errno != EINTR)
      return std::nullopt;
  }
}

bool writeAll(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t count = write(file, bytes.data(), bytes.size());
    if (count > 0)
      bytes.remove_prefix(count);
    else if (count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

bool mayGrowFileTo(uint64_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

Pages::Pages(size_t size, int flags) {
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (address == MAP_FAILED) return;
  data_ = static_cast<std::byte*>(address);
  size_ = size;
}

Pages::~Pages() {
  if (data_) munmap(data_, size_);
}

} // namespace weft
