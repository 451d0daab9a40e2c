#include "base/cache/cache_folder.h"

#include "base/cache/cache_size.h"
#include "base/limits.h"
#include "base/os/files.h"
#include "base/os/private_files.h"
#include "base/os/process.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>

namespace weft {

std::string cacheFolder() {
  if (std::string folder = environmentVariable("WEFT_CACHE_DIR"); !folder.empty()) return folder;
  if (std::string base = environmentVariable("XDG_CACHE_HOME"); base.starts_with('/')) return base + "/weft";
  if (std::string home = environmentVariable("HOME"); !home.empty()) return home + "/.cache/weft";
  return {};
}

std::string cacheSubfolder(const std::string& name) {
  std::string cache = cacheFolder();
  if (cache.empty()) return {};
  if (!exists(cache)) makeFolders(cache);
  cache = canonicalPath(cache);
  if (!isPrivateFolder(cache)) return {};
  std::string folder = cache + '/' + name;
  if (!exists(folder)) makeFolders(folder);
  return isPrivateFolder(folder) ? folder : "";
}

bool publishFile(const std::string& path, std::string_view bytes) {
  if (readPrivateFile(path) == bytes) return true;
  // One file must not push out all the others.
  if (bytes.size() > limits::cache.value() / 2) return false;
  if (!mayGrowFileTo(bytes.size()) || !putInPlace(path, bytes)) return false;
  noteCacheGrowth(bytes.size());
  return true;
}

} // namespace weft
