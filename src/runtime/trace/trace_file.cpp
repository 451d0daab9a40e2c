#include "runtime/trace/trace_file.h"

#include "base/os/files.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/kept_descriptor.h"
#include "base/os/process.h"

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
    int self = processId();
    bool isNewProcess = std::exchange(process_, self) != self;
    if (isNewProcess && (path_.empty() || pattern_.find("%p") != std::string::npos)) choosePath();
    // The application may also have closed it.
    if (!file_ && !open()) return;
    lockByte(file_.get(), Writing, FileLock::Exclusive, /*waits=*/true);
    std::string text;
    if (isNewProcess) join(text);
    text.append(events).append(tail);
    replaceTail(text);
    lockByte(file_.get(), Writing, FileLock::None);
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
    file_ = KeptDescriptor(openFile(path_, OpenMode::Update));
    std::optional<FileStatus> status = file_ ? statusOf(file_.get()) : std::nullopt;
    if (!status)
      fail(std::strerror(errno));
    else if (!status->isRegular)
      fail("it is not a regular file");
    else if (isInherited_)
      lockByte(file_.get(), InUse, FileLock::Shared);
    return !hasFailed_;
  }

  /// Empties a file that an earlier run left, and starts `text` with this process's name.
  void join(std::string& text) {
    if (!std::exchange(isInherited_, true) && lockByte(file_.get(), InUse, FileLock::Exclusive) &&
        !resizeFile(file_.get(), 0))
      fail(std::strerror(errno));
    lockByte(file_.get(), InUse, FileLock::Shared);
    EventList name;
    name.nameProcess();
    text = name.text();
  }

  void replaceTail(std::string& text) {
    if (hasFailed_) return;
    uint64_t size = statusOf(file_.get()).value_or(FileStatus()).size;
    bool isEmpty = size < head.size() + tail.size();
    if (isEmpty) text.replace(0, 1, head);
    uint64_t start = isEmpty ? 0 : size - tail.size();
    if (!mayGrowFileTo(start + text.size())) return fail(std::strerror(errno));
    if (writeAt(file_.get(), start, text)) return;
    fail(std::strerror(errno));
    // What was written before the disk filled up stays readable.
    if (resizeFile(file_.get(), size) && !isEmpty) writeAt(file_.get(), start, tail);
  }

  void fail(const char* cause) {
    hasFailed_ = true;
    std::fprintf(stderr, "weft: cannot write the trace '%s' (WEFT_TRACE): %s\n", path_.c_str(), cause);
  }

  const std::string pattern_ = environmentVariable("WEFT_TRACE");
  std::string path_;
  KeptDescriptor file_;
  /// The process that wrote last, which differs from this one after a fork.
  int process_ = 0;
  /// The file holds this run's events, so a forked child adds to it even if its parent has gone.
  bool isInherited_ = false;
  bool hasFailed_ = false;
};

} // namespace

bool isOn() {
  static const bool on = !environmentVariable("WEFT_TRACE").empty();
  return on;
}

void write(const EventList& list) { File::instance().append(list.text()); }

} // namespace weft::trace
