#include "devices/fpga/host_threads.h"

#include "runtime/sanitizers.h"
#include "runtime/system.h"

#include <dirent.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace weft::fpga {
namespace {

/// Locks, condition variables and joins all come down to a wait on a futex, and a time limit is its fourth
/// argument. `call` is the number and arguments of a system call.
bool waitsWithoutLimit(const std::string& call) {
  std::array<unsigned long, 5> words{};
  const char* rest = call.c_str();
  for (unsigned long& word : words) {
    char* end = nullptr;
    word = std::strtoul(rest, &end, 0);
    if (std::exchange(rest, end) == end) return false;
  }
  unsigned long operation = words[2] & FUTEX_CMD_MASK & 0xff;
  return words[0] == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
         words[4] == 0;
}

/// ThreadSanitizer has a thread of its own that naps for ever. It alone makes this system call, since the C
/// library sleeps with `clock_nanosleep`.
bool isSanitizersNap(const std::string& call) {
  return hasThreadSanitizer && std::strtol(call.c_str(), nullptr, 10) == SYS_nanosleep;
}

bool isStuck(const std::string& id, std::span<const int> known) {
  std::string folder = "/proc/self/task/" + id;
  std::string name = readFile(folder + "/comm").value_or("");
  if (name.starts_with(schedulerThreadName)) return true;
  if (std::optional<std::string> call = readFile(folder + "/syscall"))
    return waitsWithoutLimit(*call) || isSanitizersNap(*call);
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

} // namespace weft::fpga
