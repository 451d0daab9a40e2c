#include "runtime/build_cache.h"

#include "image/build_id.h"
#include "image/host.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace weft {
namespace {

constexpr size_t checksumLength = 32;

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

/// Entries hold native code, so a folder that somebody else can write to is not used.
bool isPrivateFolder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         !(status.st_mode & (S_IWGRP | S_IWOTH));
}

bool inputsAreUnchanged(const image::Response& response) {
  auto isUnchanged = [](const image::FileRead& file) {
    std::optional<std::string> content = readFile(file.path);
    return content && image::hashOf(*content) == file.content;
  };
  auto exists = [](const std::string& path) { return access(path.c_str(), F_OK) == 0; };
  return std::ranges::all_of(response.filesRead, isUnchanged) &&
         std::ranges::none_of(response.filesMissing, exists);
}

std::string keyOf(image::Request request, std::string_view compilerIdentity) {
  // It only decides which files relative paths name, and those are checked at each use.
  request.workingDirectory.clear();
  return image::hashOfParts({encode(request), image::hostFingerprint(), image::buildId(), compilerIdentity})
      .hex();
}

} // namespace

CacheEntry::CacheEntry(const image::Request& request, std::string_view compilerIdentity)
    : folder_(cacheFolder()), name_(keyOf(request, compilerIdentity)) {}

std::string CacheEntry::checksumOf(std::string_view payload) const {
  return image::hashOfParts({name_, payload}).hex();
}

std::optional<image::Response> CacheEntry::load() const {
  if (!isPrivateFolder(folder_)) return std::nullopt;
  std::optional<std::string> bytes = readFile(folder_ + '/' + name_);
  if (!bytes || bytes->size() < checksumLength) return std::nullopt;
  std::string_view payload = std::string_view(*bytes).substr(checksumLength);
  if (!bytes->starts_with(checksumOf(payload))) return std::nullopt;
  std::optional<image::Response> response = image::decodeResponse(payload);
  if (!response || !inputsAreUnchanged(*response)) return std::nullopt;
  return response;
}

void CacheEntry::store(const image::Response& response) const {
  makeFolders(folder_);
  if (!isPrivateFolder(folder_)) return;
  std::string path = folder_ + '/' + name_;
  std::string draft = path + ".XXXXXX";
  Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return;
  std::string payload = encode(response);
  if (!writeAll(file, checksumOf(payload)) || !writeAll(file, payload) ||
      std::rename(draft.c_str(), path.c_str()) != 0)
    unlink(draft.c_str());
}

} // namespace weft
