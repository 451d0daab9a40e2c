#include "compiler/frontend/options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned maxWidth = 64;

constexpr StringLiteral standards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",
                                       "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"};

/// An option without a value that only Clang acts on, if anything does.
struct Flag {
  StringLiteral name;
  bool goesToClang;
  bool isLinkOption;
};

// Those that do not go to Clang grant a freedom that Weft has no use for, or ask for what it always does.
constexpr Flag flags[] = {
    {"-w", true, false},
    {"-Werror", true, false},
    {"-cl-single-precision-constant", true, false},
    {"-cl-fp32-correctly-rounded-divide-sqrt", true, false},
    {"-cl-mad-enable", true, false},
    {"-cl-uniform-work-group-size", true, false},
    {"-cl-no-signed-zeros", true, true},
    {"-cl-unsafe-math-optimizations", true, true},
    {"-cl-finite-math-only", true, true},
    {"-cl-fast-relaxed-math", true, true},
    {"-cl-kernel-arg-info", false, false},
    {"-cl-strict-aliasing", false, false},
    {"-cl-denorms-are-zero", false, true},
    {"-cl-no-subgroup-ifp", false, true},
    // The specification spells it so among the linker's options.
    {"-cl-no-signed-zeroes", false, true},
};

Error invalid(StringRef option, const Twine& why) { return createStringError("'" + option + "' " + why); }

Error parseWidth(StringRef option, BuildOptions& options) {
  StringRef value = option.split('=').second;
  if (value == "auto")
    options.width = 0;
  else if (value == "off")
    options.width = 1;
  else if (value.getAsInteger(10, options.width) || !isPowerOf2_32(options.width) || options.width > maxWidth)
    return invalid(option, "needs 'auto', 'off' or a power of two up to " + Twine(maxWidth));
  return Error::success();
}

Error parseStandard(StringRef option, BuildOptions& options) {
  options.standard = option.split('=').second.upper();
  if (is_contained(standards, options.standard)) return Error::success();
  return invalid(option, "needs one of " + join(ArrayRef(standards), ", "));
}

/// Parses an option whose value is either joined to it or the first of `rest`.
Error parsePreprocessorOption(StringRef option, ArrayRef<const char*>& rest, BuildOptions& options) {
  StringRef value = option.drop_front(2);
  if (value.empty() && !rest.empty()) value = rest.consume_front();
  if (value.empty()) return invalid(option, "needs a value");
  options.clangArguments.push_back(option.take_front(2).str());
  options.clangArguments.push_back(value.str());
  return Error::success();
}

Error parseFlag(StringRef option, OptionSet set, BuildOptions& options) {
  const Flag* flag = find_if(flags, [&](const Flag& known) { return known.name == option; });
  if (flag == std::end(flags) || (set == OptionSet::Link && !flag->isLinkOption))
    return invalid(option, set == OptionSet::Link ? "is not a link option" : "is not a build option");
  if (flag->goesToClang) options.clangArguments.push_back(option.str());
  return Error::success();
}

/// Parses the option at the front of `words`, and removes it.
Error parseNext(ArrayRef<const char*>& words, OptionSet set, BuildOptions& options) {
  StringRef option = words.consume_front();
  if (option.starts_with("--vectorize=")) return parseWidth(option, options);
  if (set == OptionSet::Compile) {
    if (option.starts_with("-cl-std=")) return parseStandard(option, options);
    if (is_contained({"-D", "-U", "-I"}, option.take_front(2)))
      return parsePreprocessorOption(option, words, options);
  }
  if (option.consume_front("--target="))
    options.target = option;
  else if (option == "-g")
    options.debugInfo = true;
  else if (option == "-cl-opt-disable")
    options.optimise = false;
  else if (set == OptionSet::Link && option == "-create-library")
    options.createLibrary = true;
  else if (set != OptionSet::Link || option != "-enable-link-options")
    return parseFlag(option, set, options);
  return Error::success();
}

} // namespace

std::string BuildOptions::codeOptions() const {
  std::vector<std::string> words;
  if (!optimise) words.emplace_back("-cl-opt-disable");
  if (debugInfo) words.emplace_back("-g");
  if (width != 0) words.push_back("--vectorize=" + std::to_string(width));
  return join(words, " ");
}

void BuildOptions::inherit(const BuildOptions& part) {
  optimise &= part.optimise;
  debugInfo |= part.debugInfo;
  if (width == 0) width = part.width;
}

Expected<BuildOptions> parseOptions(StringRef text, OptionSet set) {
  BumpPtrAllocator storage;
  StringSaver saver(storage);
  SmallVector<const char*> words;
  cl::TokenizeGNUCommandLine(text, saver, words);

  BuildOptions options;
  for (ArrayRef<const char*> rest = words; !rest.empty();)
    if (Error error = parseNext(rest, set, options)) return error;
  if (set == OptionSet::Link && !options.createLibrary &&
      is_contained(words, StringRef("-enable-link-options")))
    return invalid("-enable-link-options", "needs '-create-library'");
  return options;
}

} // namespace weft::compiler
