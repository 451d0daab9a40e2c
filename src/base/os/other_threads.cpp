#include "base/os/other_threads.h"

#include "base/os/files.h"
#include "base/os/hidden_child.h"
#include "base/os/process.h"
#include "base/sanitizers.h"
#include "base/text.h"

#include <dirent.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>

namespace weft {
namespace {

/// Whether a mapping that other processes may have too overlaps the addresses from `first` to `last`.
bool isShared(uint64_t first, uint64_t last, bool mustBeWritable) {
  std::string maps = readFile("/proc/self/maps").value_or("");
  for (std::string_view lines = maps; !lines.empty();) {
    std::string_view line = takeUntil(lines, '\n');
    uint64_t start = leadingNumber(takeUntil(line, '-'), 16);
    uint64_t end = leadingNumber(takeUntil(line, ' '), 16);
    std::string_view access = takeUntil(line, ' ');
    if (start <= last && first < end && access.ends_with('s') &&
        (!mustBeWritable || access.starts_with("rw")))
      return true;
  }
  return false;
}

/// Locks, condition variables and joins all come down to a wait on a futex, and a time limit is its fourth
/// argument. `call` is the number and arguments of a system call.
bool waitsForOwnThreads(const std::string& call) {
  std::array<unsigned long, 5> words{};
  const char* rest = call.c_str();
  for (unsigned long& word : words) {
    char* end = nullptr;
    word = std::strtoul(rest, &end, 0);
    if (std::exchange(rest, end) == end) return false;
  }
  auto [number, address, flags, expected, limit] = words;
  unsigned long operation = flags & FUTEX_CMD_MASK & 0xff;
  if (number != SYS_futex || (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) || limit != 0)
    return false;
  // A join lacks the flag too, so the memory decides.
  return (flags & FUTEX_PRIVATE_FLAG) || !isShared(address, address, /*mustBeWritable=*/false);
}

/// ThreadSanitizer has a thread of its own that naps for ever. It alone makes this system call, since the C
/// library sleeps with `clock_nanosleep`.
bool isSanitizersNap(const std::string& call) {
  return hasThreadSanitizer && std::strtol(call.c_str(), nullptr, 10) == SYS_nanosleep;
}

bool isStuck(const std::string& id, std::span<const int> known) {
  std::string folder = "/proc/self/task/" + id;
  std::string name = readFile(folder + "/comm").value_or("");
  // A build that a keeper's compiler works on has a thread of its own that waits for it.
  if (name.starts_with(schedulerThreadName) || name.starts_with(keeperName)) return true;
  if (std::optional<std::string> call = readFile(folder + "/syscall"))
    return waitsForOwnThreads(*call) || isSanitizersNap(*call);
  // Some sandboxes hide system calls. An idle pool's threads sleep.
  return name.starts_with("weft-worker") || name.starts_with("weft-timer") ||
         std::ranges::count(known, std::strtol(id.c_str(), nullptr, 10)) != 0;
}

} // namespace

bool allThreadsAreStuck(std::span<const int> known) {
  std::unique_ptr<DIR, int (*)(DIR*)> threads(opendir("/proc/self/task"), closedir);
  if (!threads) return false;
  while (const dirent* thread = readdir(threads.get()))
    if (thread->d_name[0] != '.' && !isStuck(thread->d_name, known)) return false;
  return true;
}

bool handlesSignals() {
  uint64_t caught = leadingNumber(processStatus("SigCgt"), 16);
  auto isCaught = [&](int signal) { return (caught >> (signal - 1) & 1) != 0; };
  // The others report faults or ask the process to end, or are the C library's own.
  return std::ranges::any_of(std::array{SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD, SIGCONT, SIGIO},
                             isCaught) ||
         caught >> (SIGRTMIN - 1) != 0;
}

bool sharesMemory() { return isShared(0, UINT64_MAX, /*mustBeWritable=*/true); }

} // namespace weft
