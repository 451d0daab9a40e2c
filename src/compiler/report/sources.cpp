#include "compiler/report/sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft::compiler {

std::string asUtf8(StringRef text) { return json::isUTF8(text) ? text.str() : json::fixUTF8(text); }

std::string escaped(StringRef text) {
  std::string html;
  raw_string_ostream out(html);
  printHTMLEscaped(asUtf8(text), out);
  return html;
}

void Sources::add(StringRef file, StringRef text) {
  auto [entry, isNew] = files.try_emplace(sys::path::remove_leading_dotslash(file));
  if (!isNew) return;
  text.consume_front("\xef\xbb\xbf");
  while (!text.empty()) {
    StringRef line = text.take_front(text.find_first_of("\r\n"));
    entry->second.push_back(asUtf8(line));
    text = text.drop_front(line.size());
    if (!text.consume_front("\r\n")) text = text.substr(1);
  }
}

const std::vector<std::string>& Sources::linesOf(StringRef file) {
  file = sys::path::remove_leading_dotslash(file);
  if (!files.contains(file)) {
    SmallString<128> path(file);
    sys::path::make_absolute(directory, path);
    // A #line directive may name anything, even a device that never ends.
    auto content = MemoryBuffer::getFile(sys::fs::is_regular_file(path) ? path.str() : "");
    add(file, content ? (*content)->getBuffer() : "");
  }
  return files[file];
}

StringRef Sources::textAt(const Place& place) {
  if (!place.line) return {};
  const std::vector<std::string>& lines = linesOf(place.file);
  return place.line <= lines.size() ? StringRef(lines[place.line - 1]).trim() : "";
}

} // namespace weft::compiler
