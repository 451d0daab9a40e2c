#include "tools/weft/header_tree.h"

#include "base/os/private_files.h"

#include <cstring>
#include <regex>

namespace weft::tool {

namespace fs = std::filesystem;

HeaderTree::HeaderTree(const image::Capture& capture) : workingDirectory_(capture.workingDirectory) {
  if (capture.headers.empty()) return;
  root_ = makeTemporaryFolder(fs::temp_directory_path() / "weft-replay-");
  if (root_.empty())
    throw std::runtime_error(std::string("cannot make a folder for the headers: ") + std::strerror(errno));
  try {
    for (const image::Header& header : capture.headers) {
      fs::create_directories(copyOf(header.name).parent_path());
      if (!putInPlace(copyOf(header.name), header.source))
        throw std::runtime_error("cannot write the header '" + header.name + "': " + std::strerror(errno));
    }
    fs::create_directories(copyOf("."));
    fs::current_path(copyOf("."));
  } catch (const std::exception&) {
    fs::remove_all(root_);
    throw;
  }
}

HeaderTree::~HeaderTree() {
  if (root_.empty()) return;
  std::error_code ignored;
  fs::current_path(previous_, ignored);
  fs::remove_all(root_, ignored);
}

fs::path HeaderTree::copyOf(const fs::path& original) const {
  // An absolute path in normal form has no `..` left, and so cannot lead out of the root.
  return root_ / ("/" / workingDirectory_ / original).lexically_normal().relative_path();
}

std::string HeaderTree::redirect(const std::string& options) const {
  if (root_.empty()) return options;
  static const std::regex include(R"re((^|\s)-I\s*(?:"([^"]*)"|(\S+)))re");
  std::string result;
  std::string rest = options;
  auto quoted = [](const std::string& path) {
    return path.find(' ') == std::string::npos ? path : '"' + path + '"';
  };
  for (std::smatch found; std::regex_search(rest, found, include); rest = found.suffix())
    result += found.prefix().str() + " -I " + quoted(copyOf(found[2].str() + found[3].str()));
  return result + rest + " -I " + quoted(copyOf("."));
}

} // namespace weft::tool
