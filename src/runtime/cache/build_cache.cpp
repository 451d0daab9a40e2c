#include "runtime/cache/build_cache.h"

#include "base/cache/cache_folder.h"
#include "base/cache/sealed_files.h"
#include "base/limits.h"
#include "base/os/files.h"
#include "base/os/private_files.h"
#include "image/build_id.h"
#include "image/native_target.h"

#include <algorithm>

namespace weft {
namespace {

bool inputsAreUnchanged(const image::Response& response) {
  auto isUnchanged = [](const image::FileRead& file) {
    // Whatever has taken the header's place could be endless.
    std::optional<FileStatus> status = statusOf(file.path);
    if (!status || !status->isRegular || status->size > limits::source.value()) return false;
    std::optional<std::string> content = readFile(file.path);
    return content && hashOf(*content) == file.content;
  };
  return std::ranges::all_of(response.filesRead, isUnchanged) &&
         std::ranges::none_of(response.filesMissing, exists);
}

std::string keyOf(image::Request request, std::string_view compilerIdentity) {
  // It only decides which files relative paths name, and those are checked at each use.
  request.workingDirectory.clear();
  // So is this, where it matters.
  request.sourceFolder.clear();
  // Any image will do, whichever of its kernels were deferred.
  request.allowance = request.allowance != 0;
  return hashOfParts({encode(request), hostFingerprint(), image::buildId(), compilerIdentity}).hex();
}

} // namespace

CacheEntry::CacheEntry(const image::Request& request, std::string_view compilerIdentity)
    : folder_(cacheFolder()), name_(keyOf(request, compilerIdentity)), sourceFolder_(request.sourceFolder) {}

std::optional<image::Response> CacheEntry::load() const {
  std::optional<std::string> bytes = readSealed(folder_, name_);
  std::optional<image::Response> response = bytes ? image::decodeResponse(*bytes) : std::nullopt;
  if (!response || !inputsAreUnchanged(*response)) return std::nullopt;
  if (!response->sourceFolder.empty() && response->sourceFolder != sourceFolder_) return std::nullopt;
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
  writeSealed(folder_, name_, encode(response));
}

} // namespace weft
