#include "runtime/cache_folder.h"

#include "image/limits.h"
#include "runtime/cache_size.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>

namespace weft {
namespace {

bool isPrivate(const struct stat& status) {
  return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

bool putInPlace(const std::string& path, std::string_view bytes) {
  std::string draft = path + ".XXXXXX";
  Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return false;
  bool isWritten = writeAll(file, bytes);
  // If another process has made the same file meanwhile, it may have mapped it, and perf would lose track of
  // a replaced one.
  bool isPublished = isWritten && (link(draft.c_str(), path.c_str()) == 0 || readCacheFile(path) == bytes);
  if (isWritten && !isPublished && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  unlink(draft.c_str());
  return isPublished;
}

} // namespace

std::string cacheFolder() {
  if (std::string folder = environmentVariable("WEFT_CACHE_DIR"); !folder.empty()) return folder;
  if (std::string base = environmentVariable("XDG_CACHE_HOME"); base.starts_with('/')) return base + "/weft";
  if (std::string home = environmentVariable("HOME"); !home.empty()) return home + "/.cache/weft";
  return {};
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

std::string cacheSubfolder(const std::string& name) {
  std::string cache = cacheFolder();
  if (cache.empty()) return {};
  if (access(cache.c_str(), F_OK) != 0) makeFolders(cache);
  std::array<char, PATH_MAX> absolute{};
  if (!isPrivateFolder(cache) || !realpath(cache.c_str(), absolute.data())) return {};
  std::string folder = absolute.data() + ('/' + name);
  if (access(folder.c_str(), F_OK) != 0) makeFolders(folder);
  return isPrivateFolder(folder) ? folder : "";
}

std::optional<std::string> readCacheFile(const std::string& path) {
  // The checks are on the open file, in case a folder above the cache is swapped.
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
  // The oldest files are the first to be deleted.
  futimens(file.get(), nullptr);
  return bytes;
}

bool publishFile(const std::string& path, std::string_view bytes) {
  if (readCacheFile(path) == bytes) return true;
  // One file must not push out all the others.
  if (bytes.size() > image::limits::cache.value() / 2) return false;
  if (!mayGrowFileTo(bytes.size()) || !putInPlace(path, bytes)) return false;
  noteCacheGrowth(bytes.size());
  return true;
}

} // namespace weft
