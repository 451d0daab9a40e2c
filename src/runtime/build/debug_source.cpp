#include "runtime/build/debug_source.h"

#include "base/cache/cache_folder.h"
#include "base/hash.h"
#include "base/os/private_files.h"

#include <ranges>

namespace weft {
namespace {

bool staysInFolder(const std::string& name) {
  return !name.empty() && !name.starts_with('/') && !name.ends_with('/') &&
         ('/' + name + '/').find("/../") == std::string::npos;
}

} // namespace

std::string sourceFolderFor(const image::Request& request) {
  std::string cache = cacheSubfolder("source");
  if (cache.empty()) return {};
  std::string key = hashOf(request.source).hex();
  for (const image::Header& header : request.headers)
    key = hashOfParts({key, header.name, header.source}).hex();
  return cache + '/' + key;
}

void keepSourceForDebuggers(const image::Request& request) {
  const std::string& folder = request.sourceFolder;
  makeFolders(folder);
  if (!isPrivateFolder(folder)) return;
  // Of two headers with one name, the compiler reads the first.
  for (const image::Header& header : std::views::reverse(request.headers)) {
    if (!staysInFolder(header.name)) continue;
    std::string path = folder + '/' + header.name;
    makeFolders(path.substr(0, path.rfind('/')));
    publishFile(path, header.source);
  }
  // Last, since a header may have this name too.
  publishFile(folder + "/<source>", request.source);
}

} // namespace weft
