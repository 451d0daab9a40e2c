#include "base/cache/sealed_files.h"

#include "base/cache/cache_folder.h"
#include "base/hash.h"
#include "base/os/files.h"
#include "base/os/private_files.h"

namespace weft {
namespace {

constexpr size_t checksumLength = 32;

std::string checksumOf(const std::string& name, std::string_view contents) {
  return hashOfParts({name, contents}).hex();
}

} // namespace

std::optional<std::string> readSealed(const std::string& folder, const std::string& name) {
  if (!isPrivateFolder(folder)) return std::nullopt;
  std::optional<std::string> bytes = readPrivateFile(folder + '/' + name);
  if (!bytes || bytes->size() < checksumLength ||
      !bytes->starts_with(checksumOf(name, std::string_view(*bytes).substr(checksumLength))))
    return std::nullopt;
  bytes->erase(0, checksumLength);
  return bytes;
}

void writeSealed(const std::string& folder, const std::string& name, std::string_view contents) {
  makeFolders(folder);
  if (isPrivateFolder(folder)) publishFile(folder + '/' + name, checksumOf(name, contents).append(contents));
}

} // namespace weft
