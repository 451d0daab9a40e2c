#include "compiler/backends/gpu/narrow_stores.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::compiler {

std::string truncateBeforeNarrowStores(StringRef ptx) {
  static const Regex store("^\t(st[.a-z]*\\.b(8|16|32) \t\\[[^]]*\\]), (%(rs|r|rd)[0-9]+);$");
  std::string text;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    SmallVector<StringRef, 5> parts;
    StringRef held;
    if (line.starts_with("\tst.") && store.match(line, &parts))
      held = parts[4] == "rs" ? "16" : parts[4] == "r" ? "32" : "64";
    if (held.empty() || held == parts[2])
      text += line;
    else
      text += formatv("\t{{ .reg .b32 %low; cvt.u{0}.u{1} %low, {2}; {3}, %low; }", parts[2], held, parts[3],
                      parts[1]);
    text += '\n';
  }
  return text;
}

} // namespace weft::compiler
