#include "base/os/file_claim.h"

#include "base/limits.h"
#include "base/os/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

namespace weft {
namespace {

using namespace std::chrono_literals;

/// The owner of a claim may have been stopped, for example by a debugger.
constexpr uint64_t mostSecondsToWait = 60;

/// A lock of this kind ends with its process, does not pass to a forked child, and is known to NFS.
struct flock wholeFile() {
  struct flock range{};
  range.l_type = F_WRLCK;
  return range;
}

bool isLocked(const KeptDescriptor& file) {
  struct flock range = wholeFile();
  return fcntl(file.get(), F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/// Does not take the lock, so that all go on at once even if the owner leaves nothing in the cache.
void awaitRelease(const KeptDescriptor& file) {
  std::chrono::seconds patience(std::min(mostSecondsToWait, limits::buildSeconds.value()));
  auto deadline = std::chrono::steady_clock::now() + patience;
  for (auto pause = 1ms; isLocked(file) && std::chrono::steady_clock::now() < deadline;) {
    std::this_thread::sleep_for(pause);
    pause = std::min(pause + 1ms, 50ms);
  }
}

} // namespace

// The suffix has the length of a draft's, so trimming the cache clears what a killed process leaves.
FileClaim::FileClaim(const std::string& path) : lockPath_(path + ".making") {
  KeptDescriptor file(
      Descriptor(open(lockPath_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR)));
  if (!file) return;
  struct flock range = wholeFile();
  if (fcntl(file.get(), F_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES))
    awaitRelease(file);
  else
    lock_ = std::move(file);
}

FileClaim::~FileClaim() {
  if (lock_) unlink(lockPath_.c_str());
}

} // namespace weft
