#include "base/os/files.h"

#include "base/text.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <glob.h>

namespace weft {
namespace {

FileStatus convert(const struct stat& status) {
  return {S_ISREG(status.st_mode),
          S_ISDIR(status.st_mode),
          static_cast<uint64_t>(status.st_size),
          {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

int flagsOf(OpenMode mode) {
  switch (mode) {
  case OpenMode::Read: return O_RDONLY | O_NONBLOCK;
  case OpenMode::Folder: return O_PATH;
  case OpenMode::Replace: return O_WRONLY | O_CREAT | O_TRUNC;
  case OpenMode::Update: return O_RDWR | O_CREAT | O_NONBLOCK | O_NOCTTY;
  case OpenMode::AppendPrivately: break;
  }
  return O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW;
}

} // namespace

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

uint64_t numberIn(const std::string& path) { return leadingNumber(readFile(path).value_or("")); }

std::string readStart(int file, size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(std::max<ssize_t>(pread(file, bytes.data(), most, 0), 0));
  return bytes;
}

bool writeAt(int file, uint64_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    ssize_t count = TEMP_FAILURE_RETRY(pwrite(file, &bytes[done], bytes.size() - done, offset + done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

bool resizeFile(int file, uint64_t size) { return ftruncate(file, static_cast<off_t>(size)) == 0; }

Descriptor openFile(const std::string& path, OpenMode mode) {
  return Descriptor(
      open(path.c_str(), flagsOf(mode) | O_CLOEXEC, mode == OpenMode::AppendPrivately ? 0600 : 0666));
}

Descriptor memoryFile(const char* name, bool isInherited) {
  // Android 9 has the call but not its function.
  return Descriptor(static_cast<int>(syscall(SYS_memfd_create, name, isInherited ? 0 : MFD_CLOEXEC)));
}

std::optional<FileStatus> statusOf(const std::string& path, bool followsLink) {
  struct stat status{};
  if ((followsLink ? stat : lstat)(path.c_str(), &status) != 0) return std::nullopt;
  return convert(status);
}

std::optional<FileStatus> statusOf(int file) {
  struct stat status{};
  if (fstat(file, &status) != 0) return std::nullopt;
  return convert(status);
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool isExecutable(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

std::string canonicalPath(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) ? resolved.data() : "";
}

bool isOnThisMachine(const std::string& path) {
  constexpr uint32_t lustre = 0x0BD00BD0;
  constexpr uint32_t gpfs = 0x47504653;
  constexpr uint32_t beegfs = 0x19830326;
  constexpr std::array<uint32_t, 9> remote{
      NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC,
      AFS_SUPER_MAGIC, FUSE_SUPER_MAGIC, lustre,           gpfs,
      beegfs};
  struct statfs system{};
  return statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(remote, static_cast<uint32_t>(system.f_type)) == 0;
}

bool lockByte(int file, uint64_t byte, FileLock lock, bool waits) {
  struct flock range{};
  range.l_type = lock == FileLock::None ? F_UNLCK : lock == FileLock::Shared ? F_RDLCK : F_WRLCK;
  range.l_start = static_cast<off_t>(byte);
  range.l_len = 1;
  return TEMP_FAILURE_RETRY(fcntl(file, waits ? F_SETLKW : F_SETLK, &range)) == 0 ||
         (errno != EAGAIN && errno != EACCES);
}

RedirectedOutput::RedirectedOutput(int file)
    : original_(dup(standardOutput)), isActive_(original_ && dup2(file, standardOutput) >= 0) {}

RedirectedOutput::~RedirectedOutput() {
  if (isActive_) dup2(original_.get(), standardOutput);
}

bool matchesOtherFiles(const std::string& path) {
  if (path.find_first_of("*?[") == std::string::npos) return false;
  glob_t found{};
  bool hasOthers =
      glob(path.c_str(), 0, nullptr, &found) == 0 && (found.gl_pathc > 1 || path != found.gl_pathv[0]);
  globfree(&found);
  return hasOthers;
}

} // namespace weft
