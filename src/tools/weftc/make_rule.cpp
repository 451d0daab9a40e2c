#include "tools/weftc/make_rule.h"

#include "base/os/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft {
namespace {

enum class Role : uint8_t { Target, FirstPrerequisite, Prerequisite };

constexpr StringLiteral wildcards = "*?[";

std::string withWildcardsQuoted(StringRef path) {
  std::string pattern;
  for (char character : path) {
    if (character == '\\' || wildcards.contains(character)) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

/// Ninja and CMake read these rules too, but know only the escapes of a space, `#`, `:` and `$`. So the
/// others appear only where make needs them.
std::string quotedForMake(StringRef path, Role role) {
  std::string name = sys::path::remove_leading_dotslash(path).str();
  if (matchesOtherFiles(name)) name = withWildcardsQuoted(name);
  StringRef special = role == Role::Target ? " \t#:;%" : " \t#:;|";
  std::string text;
  size_t backslashes = 0;
  for (char character : name) {
    // A backslash needs quoting only where it would quote something itself.
    if (special.contains(character)) text.append(backslashes + 1, '\\');
    backslashes = character == '\\' ? backslashes + 1 : 0;
    // make looks for a recipe and an assignment before it expands functions, and has no escape for either.
    if (character == ';' || (character == '=' && role != Role::Prerequisite))
      text += std::string("$(strip ") + character + ')';
    else if (character == '\t' && role == Role::Target)
      text += "$(subst .,\t,.)";
    else
      text.append(character == '$' ? 2 : 1, character);
  }
  return text;
}

/// Names that end so would join the next line, or stand for a member of an archive.
Error checkName(StringRef path) {
  if (!path.contains('\n') && !path.ends_with("\\") && !(path.ends_with(")") && path.contains('(')))
    return Error::success();
  std::string shown;
  raw_string_ostream out(shown);
  out.write_escaped(path);
  return createStringError("a rule for make cannot name the file '" + shown + "'; rename it");
}

} // namespace

Expected<std::string> makeRule(ArrayRef<RuleTarget> targets, ArrayRef<std::string> inputs,
                               ArrayRef<std::string> headers, bool hasPhonyRules) {
  std::string rule;
  for (const RuleTarget& target : targets) {
    if (Error error = target.isVerbatim ? Error::success() : checkName(target.text)) return error;
    if (!rule.empty()) rule += ' ';
    rule += target.isVerbatim ? target.text : quotedForMake(target.text, Role::Target);
  }
  rule += ':';
  for (auto [index, path] : enumerate(concat<const std::string>(inputs, headers))) {
    if (Error error = checkName(path)) return error;
    rule += index < inputs.size() ? " " : " \\\n  ";
    rule += quotedForMake(path, index == 0 ? Role::FirstPrerequisite : Role::Prerequisite);
  }
  rule += '\n';
  if (hasPhonyRules)
    for (const std::string& header : headers) rule += quotedForMake(header, Role::Target) + ":\n";
  return rule;
}

} // namespace weft
