#include "runtime/build_cache.h"

#include "image/build_id.h"
#include "image/host.h"
#include "image/limits.h"
#include "runtime/cache_folder.h"
#include "runtime/system.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace weft {
namespace {

constexpr size_t checksumLength = 32;

bool inputsAreUnchanged(const image::Response& response) {
  auto isUnchanged = [](const image::FileRead& file) {
    // Whatever has taken the header's place could be endless.
    struct stat status{};
    if (stat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        std::cmp_greater(status.st_size, image::limits::source.value()))
      return false;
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
  std::optional<std::string> bytes = readCacheFile(folder_ + '/' + name_);
  if (!bytes || bytes->size() < checksumLength) return std::nullopt;
  std::string_view payload = std::string_view(*bytes).substr(checksumLength);
  if (!bytes->starts_with(checksumOf(payload))) return std::nullopt;
  std::optional<image::Response> response = image::decodeResponse(payload);
  if (!response || !inputsAreUnchanged(*response)) return std::nullopt;
  return response;
}

std::optional<image::Response> CacheEntry::loadOrClaim() {
  if (std::optional<image::Response> response = load()) return response;
  makeFolders(folder_);
  if (!isPrivateFolder(folder_)) return std::nullopt;
  claim_.emplace(folder_ + '/' + name_);
  return load();
}

void CacheEntry::store(const image::Response& response) const {
  makeFolders(folder_);
  if (!isPrivateFolder(folder_)) return;
  std::string payload = encode(response);
  publishFile(folder_ + '/' + name_, checksumOf(payload) + payload);
}

} // namespace weft
