#include "compiler/frontend/options.h"

#include "abi/cpu.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral standards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",    "CL3.0",
                                       "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"};

/// An option without a value that only Clang acts on, if anything does.
struct Flag {
  StringLiteral name;
  bool goesToClang;
  bool isLinkOption;
};

// Those that do not go to Clang grant a freedom that Weft has no use for, or ask for what it always does.
constexpr Flag flags[] = {
    {"-w", true, false},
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
    {"-cl-no-subgroup-ifp", false, true},
    // The specification spells it so among the linker's options.
    {"-cl-no-signed-zeroes", false, true},
};

/// Options that only tune, or draw reports from, another vendor's compiler. A `*` ends a prefix.
constexpr StringLiteral foreignFlags[] = {
    // GCC's and Clang's, which many drivers pass on.
    "-O", "-O0", "-O1", "-O2", "-O3", "-O4", "-O5", "-Os", "-Oz", "-Ofast", "-g0", "-g1", "-g2", "-g3",
    "-gline-tables-only", "-m64", "-ffast-math", "-finline*", "-fno-inline*", "-funroll-loops",
    "-fno-unroll-loops", "-fstrict-aliasing", "-fno-strict-aliasing",
    // NVIDIA's.
    "-cl-nv-*", "-nv-*",
    // AMD's.
    "-cl-amd-*", "-fbin-*", "-fno-bin-*", "-save-temps*", "-legacy", "-frontend=*", "-fper-pointer-uav",
    "-mcumode", "-mno-cumode", "-mwavefrontsize64", "-mno-wavefrontsize64", "-munsafe-fp-atomics",
    // Intel's.
    "-cl-intel-*", "-ze-*", "-profiling", "-auto-prefetch-level=*", "-spir-std=*",
    // Apple's, Arm's and Qualcomm's.
    "-cl-auto-vectorize-*", "-cl-arm-*", "-fkernel-vectorizer*", "-fno-kernel-vectorizer",
    "-fkernel-unroller*", "-fno-kernel-unroller", "-cl-qcom-*", "-qcom-*"};

/// Options of that kind whose value may be the next word.
constexpr StringLiteral foreignOptionsWithValue[] = {
    "-cl-nv-arch", "-cl-nv-maxrregcount", "-cl-nv-opt-level", "-igc_opts", "-mllvm", "-s", "-triple"};

/// Their value is the rest of the word, or else the next word.
constexpr StringLiteral optionsWithValue[] = {"-D", "-U", "-I", "-x"};

struct Word {
  std::string text;
  /// With its quotes and backslashes.
  StringRef spelling;
};

bool isQuote(char letter) { return letter == '"' || letter == '\''; }

/// Removes the word at the front of `text`. A quote that is never closed runs to the end.
Word takeWord(StringRef& text) {
  Word word;
  char quote = 0;
  size_t at = 0;
  for (; at < text.size() && (quote || !isSpace(text[at])); ++at) {
    char letter = text[at], next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (letter == '\\' && (isSpace(next) || isQuote(next) || next == '\\'))
      word.text += text[++at];
    else if (quote ? letter == quote : isQuote(letter))
      quote = quote ? '\0' : letter;
    else
      word.text += letter;
  }
  word.spelling = text.take_front(at);
  text = text.drop_front(at);
  return word;
}

std::vector<Word> splitWords(StringRef text) {
  std::vector<Word> words;
  for (text = text.ltrim(); !text.empty(); text = text.ltrim()) words.push_back(takeWord(text));
  return words;
}

/// Options and what `-x` says, which counts only once `-cl-std` is known.
struct Parsed : BuildOptions {
  bool asksForCpp = false;
};

Error invalid(StringRef option, const Twine& why) { return createStringError("'" + option + "' " + why); }

Error parseWidth(StringRef option, BuildOptions& options) {
  StringRef value = option.split('=').second;
  if (value == "auto")
    options.width = 0;
  else if (value == "off")
    options.width = 1;
  else if (value.getAsInteger(10, options.width) || !isPowerOf2_32(options.width) ||
           options.width > abi::maxLanes)
    return invalid(option, "needs 'auto', 'off' or a power of two up to " + Twine(abi::maxLanes));
  return Error::success();
}

Error parseSchedule(StringRef option, BuildOptions& options) {
  for (StringRef word : split(option.split('=').second, ','))
    if (!image::parseChoice(word, options.schedule))
      return invalid(option, Twine("needs some of ") + image::scheduleSyntax);
  return Error::success();
}

Error parseStandard(StringRef option, BuildOptions& options) {
  options.standard = option.split('=').second.upper();
  options.namesStandard = true;
  if (is_contained(standards, options.standard)) return Error::success();
  return invalid(option, "needs one of " + join(ArrayRef(standards), ", "));
}

/// Parses an option whose value is either joined to it or the first of `rest`.
Error parseWithValue(const Word& word, ArrayRef<Word>& rest, Parsed& options) {
  StringRef name = StringRef(word.text).take_front(2);
  bool isJoined = word.text != name;
  if (!isJoined && rest.empty()) return invalid(name, "needs a value");
  Word value = isJoined ? Word{word.text.substr(name.size()), word.spelling.substr(name.size())}
                        : rest.consume_front();
  if (value.text.empty()) return name == "-I" ? Error::success() : invalid(name, "needs a value");
  if (name == "-x") {
    options.asksForCpp = is_contained({"clc++", "clcpp"}, StringRef(value.text).lower());
    // Intel's runtime takes these for a source too.
    if (options.asksForCpp || is_contained({"cl", "c", "spir"}, value.text)) return Error::success();
    return invalid(name, "needs cl or clc++");
  }
  if (name == "-D" && value.spelling.ends_with("'") &&
      Regex(R"(^[[:alnum:]_]+='(\\.[[:xdigit:]]*|.)'$)").match(value.spelling))
    options.characterMacros.push_back(value.spelling.str());
  options.clangArguments.push_back(name.str());
  options.clangArguments.push_back(std::move(value.text));
  return Error::success();
}

/// Parses what follows `-Wp,`.
Error parsePreprocessorList(StringRef list, Parsed& options) {
  std::vector<Word> words;
  for (StringRef word : split(list, ',')) words.push_back({word.str(), word});
  for (ArrayRef<Word> rest = words; !rest.empty();) {
    const Word& word = rest.consume_front();
    if (!is_contained({"-D", "-U", "-I"}, word.spelling.take_front(2)))
      options.ignored.push_back("-Wp," + word.text);
    else if (Error error = parseWithValue(word, rest, options))
      return error;
  }
  return Error::success();
}

/// Notes `option` if it is another vendor's, and removes its value from `rest`.
bool skipForeignOption(StringRef option, ArrayRef<Word>& rest, BuildOptions& options) {
  auto matches = [&](StringRef name) {
    return name.consume_back("*") ? option.starts_with(name) : option == name;
  };
  if (is_contained(foreignOptionsWithValue, option) && !rest.empty())
    options.ignored.push_back((option + " " + rest.consume_front().text).str());
  else if (any_of(foreignFlags, matches))
    options.ignored.push_back(option.str());
  else
    return false;
  return true;
}

Error parseFlag(StringRef option, OptionSet set, BuildOptions& options) {
  const Flag* flag = find_if(flags, [&](const Flag& known) { return known.name == option; });
  if (flag == std::end(flags) || (set == OptionSet::Link && !flag->isLinkOption))
    return invalid(option, set == OptionSet::Link ? "is not a link option" : "is not a build option");
  if (flag->goesToClang) options.clangArguments.push_back(option.str());
  return Error::success();
}

/// False for any other option.
Expected<bool> parseHardwareOption(StringRef option, HardwareOptions& hardware) {
  auto [name, value] = option.split('=');
  if (name == "--part") {
    hardware.part = value;
  } else if (name == "--clock") {
    if (value.getAsInteger(10, hardware.megahertz) || hardware.megahertz == 0)
      return invalid(option, "needs a whole number of MHz");
  } else if (name == "--bus-bits") {
    if (value.getAsInteger(10, hardware.busBits) || !is_contained({64U, 128U, 256U, 512U}, hardware.busBits))
      return invalid(option, "needs 64, 128, 256 or 512");
  } else if (option == "--simulate" || option == "--simulate=gates") {
    hardware.simulation = value.empty() ? HardwareOptions::Fast : HardwareOptions::Gates;
  } else if (option == "--avalon") {
    hardware.usesAvalon = true;
  } else if (option == "--reorder-sums") {
    hardware.mayReorderSums = true;
  } else if (option == "--strict-volatile") {
    hardware.hasStrictVolatile = true;
  } else {
    return false;
  }
  return true;
}

/// Parses the option at the front of `words`, and removes it.
Error parseNext(ArrayRef<Word>& words, OptionSet set, Parsed& options) {
  const Word& word = words.consume_front();
  StringRef option = word.text;
  if (option.empty()) return Error::success();
  if (option.starts_with("--vectorize=")) return parseWidth(option, options);
  if (option.starts_with("--schedule=")) return parseSchedule(option, options);
  if (option.starts_with("--channel-depths=")) {
    options.channelDepths = option.split('=').second;
    if (is_contained({"strict", "default", "ignore-depth"}, options.channelDepths)) return Error::success();
    return invalid(option, "needs strict, default or ignore-depth");
  }
  if (Expected<bool> isTaken = parseHardwareOption(option, options.hardware); !isTaken || *isTaken)
    return isTaken.takeError();
  if (skipForeignOption(option, words, options)) return Error::success();
  if (set == OptionSet::Compile) {
    // Clang's warning groups. With a comma, the option is meant for another tool.
    if (option.starts_with("-W") && !option.contains(',')) {
      options.clangArguments.push_back(option.str());
      return Error::success();
    }
    if (option.consume_front("-fdebug-compilation-dir=")) {
      options.debugDirectory = option;
      return Error::success();
    }
    if (option.starts_with("-cl-std=")) return parseStandard(option, options);
    if (is_contained(optionsWithValue, option.take_front(2))) return parseWithValue(word, words, options);
    if (option.consume_front("-Wp,")) return parsePreprocessorList(option, options);
  }
  if (option.consume_front("--target="))
    options.target = option;
  else if (option == "--fpga")
    options.isForFpga = true;
  else if (option == "-cl-denorms-are-zero")
    options.mayFlushDenormals = true;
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
  if (mayFlushDenormals) words.emplace_back("-cl-denorms-are-zero");
  if (width != 0) words.push_back("--vectorize=" + std::to_string(width));
  if (schedule != image::ScheduleChoice()) words.push_back("--schedule=" + describe(schedule));
  if (!channelDepths.empty()) words.push_back("--channel-depths=" + channelDepths);
  return join(words, " ");
}

void BuildOptions::inherit(const BuildOptions& part) {
  optimise &= part.optimise;
  debugInfo |= part.debugInfo;
  mayFlushDenormals |= part.mayFlushDenormals;
  if (width == 0) width = part.width;
  if (schedule == image::ScheduleChoice()) schedule = part.schedule;
  if (channelDepths.empty()) channelDepths = part.channelDepths;
}

bool takesValue(StringRef option) {
  return is_contained(optionsWithValue, option) || is_contained(foreignOptionsWithValue, option);
}

Expected<BuildOptions> parseOptions(StringRef text, OptionSet set) {
  std::vector<Word> words = splitWords(text);
  Parsed options;
  for (ArrayRef<Word> rest = words; !rest.empty();)
    if (Error error = parseNext(rest, set, options)) return error;
  if (options.asksForCpp && !options.standard.starts_with("CLC++")) {
    options.standard = options.standard.starts_with("CL3.") ? "CLC++2021" : "CLC++";
    options.namesStandard = true;
  }
  if (is_contained(options.clangArguments, "-w")) options.ignored.clear();
  if (set == OptionSet::Link && !options.createLibrary &&
      any_of(words, [](const Word& word) { return word.text == "-enable-link-options"; }))
    return invalid("-enable-link-options", "needs '-create-library'");
  return BuildOptions(options);
}

} // namespace weft::compiler
