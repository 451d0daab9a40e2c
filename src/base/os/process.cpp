#include "base/os/process.h"

#include "base/os/files.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstring>
#include <fstream>

namespace weft {

int processId() { return getpid(); }

#ifdef __ANDROID__
const char* processName() { return getprogname(); }
#else
const char* processName() { return program_invocation_short_name; }
#endif

std::string environmentVariable(const char* name) { return environmentText(name); }

const char* environmentText(const char* name) {
  // This is secure_getenv, which Android lacks.
  const char* value = getauxval(AT_SECURE) ? nullptr : std::getenv(name);
  return value ? value : "";
}

void setEnvironmentVariable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

std::string ownProgram() { return canonicalPath("/proc/self/exe"); }

std::string workingDirectory() {
  std::array<char, PATH_MAX> path{};
  return getcwd(path.data(), path.size()) ? path.data() : "";
}

std::string processStatus(std::string_view name) {
  return fieldOf(readFile("/proc/self/status").value_or(""), name);
}

uint64_t residentBytes() {
  uint64_t mapped = 0;
  uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

bool hasProcFileSystem() { return exists("/proc/self/exe"); }

/// A debugger would take "self" to mean itself, and `getpid` may count in another namespace than /proc.
std::string descriptorFolder() {
  std::array<char, 32> number{};
  if (readlink("/proc/self", number.data(), number.size() - 1) <= 0) return {};
  return std::string("/proc/") + number.data() + "/fd/";
}

void captureOutput() {
  int file = memoryFile("weftc-stderr", /*isInherited=*/true).leak();
  if (file < 0) return;
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  if (file > STDERR_FILENO) close(file);
}

void closeFrom(int first) {
  // This is close_range, which came with Linux 5.9 and has one number everywhere.
  if (syscall(436, first, UINT_MAX, 0) == 0) return;
  int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 1024> entries{};
  for (long size = 0; (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;)
    for (long next = 0; next < size;) {
      const auto& entry = reinterpret_cast<const dirent64&>(entries[next]);
      int number = -1;
      std::from_chars(entry.d_name, entry.d_name + std::strlen(entry.d_name), number);
      if (number >= first && number != folder) close(number);
      next += entry.d_reclen;
    }
  close(folder);
}

void onCrash(void (*handler)(const char*)) {
  static void (*chosen)(const char*) = nullptr;
  chosen = handler;
  struct sigaction action{};
  action.sa_handler = [](int signal) { chosen(strsignal(signal)); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) sigaction(signal, &action, nullptr);
}

void ignoreFileSizeSignal() { std::signal(SIGXFSZ, SIG_IGN); }

void keepStatusOfChildren() { std::signal(SIGCHLD, SIG_DFL); }

void endProcessWithin(unsigned seconds) { alarm(seconds); }

void sleepForEver() {
  for (;;) pause();
}

} // namespace weft
