#include "compiler/report/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Removes a quoted string from the front of `text`, and undoes its escapes.
std::string takeQuoted(StringRef& text) {
  std::string value;
  text = text.ltrim();
  if (!text.consume_front("\"")) return value;
  while (!text.empty() && !text.consume_front("\"")) {
    if (unsigned code = 0; text.consume_front("\\") && !text.take_front(3).getAsInteger(8, code)) {
      value += static_cast<char>(code);
      text = text.substr(3);
    } else {
      value += text.take_front(1);
      text = text.substr(1);
    }
  }
  return value;
}

/// PTX lists its files after the code, so they are found first.
std::map<unsigned, std::string> findFiles(StringRef text) {
  std::map<unsigned, std::string> files;
  for (StringRef line : split(text, '\n')) {
    line = line.trim();
    unsigned number = 0;
    if (!line.consume_front(".file")) continue;
    line = line.ltrim();
    if (line.consumeInteger(10, number)) continue;
    std::string first = takeQuoted(line);
    std::string second = takeQuoted(line);
    SmallString<128> path(first);
    if (sys::path::is_absolute(second)) path.clear();
    if (!second.empty()) sys::path::append(path, second);
    files[number] = sys::path::remove_leading_dotslash(path);
  }
  return files;
}

} // namespace

Assembly::Assembly(StringRef text) {
  static const Regex temporaryLabel(R"(^(\.L|\$L__)(tmp|func_begin)[0-9]+:$)");
  std::map<unsigned, std::string> files = findFiles(text);
  Place place;
  bool isInDebugSection = false;
  for (StringRef line : split(text.rtrim('\n'), '\n')) {
    if (StringRef name = line.split("-- Begin function ").second; !name.empty())
      starts.try_emplace(name, lines.size());
    auto [directive, operands] = getToken(line);
    if (is_contained({".section", ".text", ".data", ".bss", ".ident", ".amdgpu_metadata"}, directive))
      isInDebugSection = operands.ltrim().starts_with(".debug_");
    if (directive == ".loc") {
      auto [file, rest] = getToken(operands);
      unsigned number = 0;
      to_integer(file, number);
      place.file = files[number];
      to_integer(getToken(rest).first, place.line);
    }
    if (line.contains("-- End function")) place = {};
    bool isDebugInfo = isInDebugSection || is_contained({".loc", ".file", ".cfi_sections"}, directive) ||
                       temporaryLabel.match(line.trim());
    lines.push_back({{line.str(), place}, isDebugInfo});
  }
}

std::string Assembly::annotated(Sources& sources, StringRef commentMark, bool keepsDebugInfo,
                                bool isAscii) const {
  std::string text;
  Place shown;
  for (const Line& line : lines) {
    if (line.isDebugInfo && !keepsDebugInfo) continue;
    if (line.place.line && line.place != shown) {
      shown = line.place;
      std::string comment = formatv("{0} {1}:{2}: {3}", commentMark, sys::path::filename(shown.file),
                                    shown.line, sources.textAt(shown));
      std::ranges::replace_if(
          comment, [&](char byte) { return isASCII(byte) ? !isPrint(byte) && byte != '\t' : isAscii; }, '?');
      text.append(comment) += '\n';
    }
    StringRef own = line.text;
    if (!keepsDebugInfo && own.starts_with(".target")) own.consume_back(", debug");
    text.append(own) += '\n';
  }
  return text;
}

std::vector<AssemblyLine> Assembly::function(StringRef symbol) const {
  std::vector<AssemblyLine> found;
  if (!starts.contains(symbol)) return found;
  for (auto line = lines.begin() + static_cast<ptrdiff_t>(starts.at(symbol));
       line != lines.end() && !StringRef(line->text).contains("-- End function"); ++line) {
    StringRef text = StringRef(line->text).trim();
    bool isDirective = text.starts_with(".") && !text.contains(':');
    bool isComment = text.starts_with("#") || text.starts_with("//") || text.starts_with(";");
    if (!line->isDebugInfo && !isDirective && !isComment && !text.empty()) found.push_back(*line);
  }
  return found;
}

} // namespace weft::compiler
