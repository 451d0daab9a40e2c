#include "compiler/backends/gpu/assembler_faults.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A store may take the low bits of a wider register. If those are a floating-point result, the assembler
/// converts the number to an integer instead.
std::string truncateBeforeStore(StringRef line) {
  static const Regex store("^\t(st[.a-z]*\\.b(8|16|32) \t\\[[^]]*\\]), (%(rs|r|rd)[0-9]+);$");
  SmallVector<StringRef, 5> parts;
  if (!store.match(line, &parts)) return line.str();
  StringRef held = parts[4] == "rs" ? "16" : parts[4] == "r" ? "32" : "64";
  if (held == parts[2]) return line.str();
  return formatv("\t{{ .reg .b32 %low; cvt.u{0}.u{1} %low, {2}; {3}, %low; }", parts[2], held, parts[3],
                 parts[1]);
}

/// When it folds a test of a mask's sign into a vote, it inverts the vote. It cannot see through the lane's
/// bit.
std::string hideOriginOfVote(StringRef line) {
  static const Regex vote("^\t(vote\\.sync\\.ballot\\.b32 \t%r[0-9]+), (%p[0-9]+), (.*);$");
  SmallVector<StringRef, 4> parts;
  if (!vote.match(line, &parts)) return line.str();
  return formatv(
      "\t{{ .reg .b32 %bit; .reg .pred %says; mov.u32 %bit, %lanemask_eq; selp.b32 %bit, %bit, 0, {0}; "
      "setp.ne.b32 %says, %bit, 0; {1}, %says, {2}; }",
      parts[2], parts[1], parts[3]);
}

} // namespace

std::string avoidAssemblerFaults(StringRef ptx) {
  std::string text;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    if (line.starts_with("\tst."))
      text += truncateBeforeStore(line);
    else if (line.starts_with("\tvote."))
      text += hideOriginOfVote(line);
    else
      text += line;
    text += '\n';
  }
  return text;
}

} // namespace weft::compiler
