#include "base/os/private_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace weft {
namespace {

bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

} // namespace

bool putInPlace(const std::string& path, std::string_view bytes) {
  std::string draft = path + ".XXXXXX";
  Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return false;
  bool isWritten = writeAll(file, bytes);
  // If another process has made the same file meanwhile, it may have mapped it, and perf would lose track of
  // a replaced one.
  bool isPublished = isWritten && (link(draft.c_str(), path.c_str()) == 0 || readPrivateFile(path) == bytes);
  if (isWritten && !isPublished && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  unlink(draft.c_str());
  return isPublished;
}

void makeFolders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

bool isPrivateFolder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && isPrivate(status);
}

std::optional<std::string> readPrivateFile(const std::string& path) {
  // The checks are on the open file, in case a folder above it is swapped.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || !isPrivate(status))
    return std::nullopt;
  std::string bytes(status.st_size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), &bytes[done], bytes.size() - done));
    if (count <= 0) return std::nullopt;
    done += count;
  }
  futimens(file.get(), nullptr);
  return bytes;
}

Descriptor makeTemporaryFile(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  return Descriptor(mkostemp(path.data(), O_CLOEXEC));
}

std::string makeTemporaryFolder(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  return mkdtemp(path.data()) ? path : "";
}

} // namespace weft
