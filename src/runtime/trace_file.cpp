#include "runtime/trace_file.h"

#include "runtime/fork_safe_mutex.h"
#include "runtime/kept_descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>

namespace weft::trace {
namespace {

constexpr std::string_view head = R"({"displayTimeUnit":"ns","traceEvents":[)";
constexpr std::string_view tail = "\n]}\n";

/// Processes that have one file open at the same time share it. They agree by locks on two of its bytes.
class File {
public:
  static File& instance() {
    // Never destroyed: commands may end while the process exits.
    static auto* file = new File;
    return *file;
  }

  void append(std::string_view events) {
    std::lock_guard guard(forkSafeMutex<File>());
    if (hasFailed_) return;
    pid_t self = getpid();
    bool isNewProcess = std::exchange(process_, self) != self;
    if (isNewProcess && (path_.empty() || pattern_.find("%p") != std::string::npos)) choosePath();
    // The application may also have closed it.
    if (!file_ && !open()) return;
    lock(Writing, F_WRLCK, F_SETLKW);
    std::string text;
    if (isNewProcess) join(text);
    text.append(events).append(tail);
    replaceTail(text);
    lock(Writing, F_UNLCK, F_SETLK);
  }

private:
  enum LockedByte : uint8_t { Writing, InUse };

  void choosePath() {
    path_ = pattern_;
    for (size_t at = 0; (at = path_.find("%p", at)) != std::string::npos;)
      path_.replace(at, 2, std::to_string(process_));
    file_ = {};
    isInherited_ = false;
  }

  bool open() {
    file_ = KeptDescriptor(
        Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666)));
    struct stat status{};
    if (!file_ || fstat(file_.get(), &status) != 0)
      fail(std::strerror(errno));
    else if (!S_ISREG(status.st_mode))
      fail("it is not a regular file");
    else if (isInherited_)
      lock(InUse, F_RDLCK, F_SETLK);
    return !hasFailed_;
  }

  /// False only if another process is in the way. A file system without locks serves one process well enough.
  bool lock(LockedByte byte, short type, int command) const {
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
    while (fcntl(file_.get(), command, &range) != 0)
      if (errno != EINTR) return errno != EAGAIN && errno != EACCES;
    return true;
  }

  /// Empties a file that an earlier run left, and starts `text` with this process's name.
  void join(std::string& text) {
    if (!std::exchange(isInherited_, true) && lock(InUse, F_WRLCK, F_SETLK) && ftruncate(file_.get(), 0) != 0)
      fail(std::strerror(errno));
    lock(InUse, F_RDLCK, F_SETLK);
    Batch name;
    name.nameProcess();
    text = name.text();
  }

  void replaceTail(std::string& text) {
    if (hasFailed_) return;
    off_t size = lseek(file_.get(), 0, SEEK_END);
    bool isEmpty = std::cmp_less(size, head.size() + tail.size());
    if (isEmpty) text.replace(0, 1, head);
    off_t start = isEmpty ? 0 : size - std::ssize(tail);
    if (!mayGrowFileTo(start + text.size())) return fail(std::strerror(errno));
    for (size_t done = 0; done < text.size();) {
      ssize_t count = pwrite(file_.get(), text.data() + done, text.size() - done, start + done);
      if (count > 0) {
        done += count;
      } else if (errno != EINTR) {
        fail(std::strerror(errno));
        // What was written before the disk filled up stays readable.
        if (ftruncate(file_.get(), size) == 0 && !isEmpty)
          std::ignore = pwrite(file_.get(), tail.data(), tail.size(), start);
        return;
      }
    }
  }

  void fail(const char* cause) {
    hasFailed_ = true;
    std::fprintf(stderr, "weft: cannot write the trace '%s' (WEFT_TRACE): %s\n", path_.c_str(), cause);
  }

  const std::string pattern_ = environmentVariable("WEFT_TRACE");
  std::string path_;
  KeptDescriptor file_;
  /// The process that wrote last, which differs from this one after a fork.
  pid_t process_ = 0;
  /// The file holds this run's events, so a forked child adds to it even if its parent has gone.
  bool isInherited_ = false;
  bool hasFailed_ = false;
};

} // namespace

bool isOn() {
  static const bool on = !environmentVariable("WEFT_TRACE").empty();
  return on;
}

void write(const Batch& batch) { File::instance().append(batch.text()); }

} // namespace weft::trace
