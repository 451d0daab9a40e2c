#include "runtime/debug_source.h"

#include "image/hash.h"
#include "runtime/cache_folder.h"

#include <ranges>

namespace weft {
namespace {

bool asksForDebugInfo(const std::string& options) {
  constexpr std::string_view separators = " \t\r\n\"'";
  for (size_t at = 0; (at = options.find("-g", at)) != std::string::npos; at += 2)
    if ((at == 0 || separators.find(options[at - 1]) != std::string_view::npos) &&
        (at + 2 == options.size() || separators.find(options[at + 2]) != std::string_view::npos))
      return true;
  return false;
}

bool staysInFolder(const std::string& name) {
  return !name.empty() && !name.starts_with('/') && !name.ends_with('/') && ('/' + name + '/').find("/../") == std::string::npos;
}

} // namespace

void keepSourceForDebuggers(image::Request& request) {
  if (!asksForDebugInfo(request.options)) return;
  std::string key = image::hashOf(request.source).hex();
  for (const image::Header& header : request.headers)
    key = image::hashOfParts({key, header.name, header.source}).hex();
  std::string folder = cacheSubfolder("source/" + key);
  if (folder.empty()) return;
  // Of two headers with one name, the compiler reads the first.
  for (const image::Header& header : std::views::reverse(request.headers)) {
    if (!staysInFolder(header.name)) continue;
    std::string path = folder + '/' + header.name;
    makeFolders(path.substr(0, path.rfind('/')));
    publishFile(path, header.source);
  }
  // Last, since a header may have this name too.
  if (!publishFile(folder + "/<source>", request.source)) return;
  // In front, where it cannot pass for another option's value, and the user's own overrides it.
  std::string option = "-fdebug-compilation-dir=";
  for (char letter : folder) {
    if (std::string_view(" \t\r\n\"'\\").find(letter) != std::string_view::npos) option += '\\';
    option += letter;
  }
  request.options = option + ' ' + request.options;
}

} // namespace weft
