#include "tools/weftc/compat/aoc.h"

#include "compiler/frontend/options.h"
#include "tools/weftc/compat/fpga_build.h"
#include "tools/weftc/tool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft {
namespace {

using compiler::Output;

constexpr const char* aocHelp = R"(Usage: aoc -march=emulator [options] FILE...
       aoc -march=simulator [options] FILE...
       aoc -rtl [options] FILE...

Weft's compiler, with the command line of Intel's FPGA compiler. It builds for Weft's FPGA
emulator or simulator. For Verilog, area and clock rate, see 'weftc --help'.

  -march=emulator        Write NAME.aocx, for clCreateProgramWithBinary
  -march=simulator       The same, with hardware that runs cycle by cycle under Verilator
  -fmax=MHZ, -fp-relaxed The hardware's clock rate; let it reorder floating-point sums
  -c                     Write NAME.aoco, an object
  -rtl                   Write NAME.aocr, a linked program, and the report
  -report                Also write the report, NAME/reports/report.html
  -o NAME                The name of the output (default: that of the first FILE)
  -D NAME[=VALUE], -I DIRECTORY, -w, -Werror, -g, -cl-...
                         As for clBuildProgram
  -l FILE, -L DIRECTORY  Link a library that 'aocl library create' made
  -board=BOARD           Define AOCL_BOARD_<BOARD>; any name is accepted
  -emulator-channel-depth-model=strict|default|ignore-depth
  -list-boards, -version, -help

Other options that tune hardware are ignored. Older spellings, such as '--board NAME', work too.
)";

constexpr const char* noBitstream = "Weft makes no bitstream for Intel's boards. Add '-march=emulator' or "
                                    "'-march=simulator' to build for its own "
                                    "devices, or '-rtl' for a report alone";

constexpr StringLiteral depthModels[] = {"strict", "default", "ignore-depth"};

/// These tune hardware, its rounding, or the messages of Intel's tools.
constexpr StringLiteral ignoredFlags[] = {"v",
                                          "q",
                                          "fpc",
                                          "ffp-contract",
                                          "profile",
                                          "high-effort",
                                          "global-ring",
                                          "duplicate-ring",
                                          "fast-compile",
                                          "incremental",
                                          "legacy-emulator",
                                          "fast-emulator",
                                          "save-temps",
                                          "dot",
                                          "ghdl",
                                          "time",
                                          "time-passes",
                                          "tidy",
                                          "ecc",
                                          "O3",
                                          "no-hardware-kernel-invocation-queue"};
constexpr StringLiteral ignoredOptions[] = {"no-interleaving",
                                            "sw-dimm-partition",
                                            "seed",
                                            "fmax",
                                            "clock",
                                            "board-package",
                                            "bsp-flow",
                                            "parallel",
                                            "opt-arg",
                                            "llc-arg",
                                            "util",
                                            "const-cache-bytes",
                                            "num-reorder",
                                            "hyper-optimized-handshaking"};

struct AocCommand {
  FpgaBuild build;
  std::vector<StringRef> libraries;
  std::vector<StringRef> libraryFolders;
  StringRef output;
  StringRef depthModel;
  bool makesImage = false;
  bool stopsAtObject = false;
  bool stopsAtRtl = false;
  bool wantsReport = false;
  bool help = false;
  bool version = false;
  bool listsBoards = false;
};

void addEverywhere(AocCommand& command, const std::string& option) {
  for (auto* options : {&command.build.compileOptions, &command.build.linkOptions})
    options->push_back(option);
}

/// The error's text follows the option.
Error parseValue(StringRef name, StringRef value, AocCommand& command) {
  if (name == "o") {
    command.output = value;
  } else if (name == "l") {
    command.libraries.push_back(value);
  } else if (name == "L") {
    command.libraryFolders.push_back(value);
  } else if (name.size() == 1) {
    command.build.compileOptions.push_back(("-" + name + value).str());
  } else if (name == "march") {
    if (value != "emulator" && value != "simulator")
      return createStringError(Twine("cannot be honoured. ") + noBitstream);
    command.makesImage = true;
    if (value == "simulator") addEverywhere(command, "--simulate");
  } else if (name == "fmax" || name == "clock") {
    // A value with another unit only ever tuned Intel's tools.
    value.consume_back_insensitive("MHz");
    if (double megahertz = 0; !value.getAsDouble(megahertz) && megahertz >= 1 && megahertz < 1e4)
      addEverywhere(command, "--clock=" + std::to_string(static_cast<int>(megahertz)));
  } else if (name == "board") {
    std::string macro = value.str();
    std::ranges::replace_if(macro, [](char character) { return !isAlnum(character); }, '_');
    command.build.compileOptions.push_back("-DAOCL_BOARD_" + macro + "=1");
  } else if (name == "emulator-channel-depth-model") {
    if (!is_contained(depthModels, value)) return createStringError("needs strict, default or ignore-depth");
    command.depthModel = value;
  }
  return Error::success();
}

bool* flagNamed(StringRef name, AocCommand& command) {
  if (name == "c") return &command.stopsAtObject;
  if (name == "rtl") return &command.stopsAtRtl;
  if (name == "report") return &command.wantsReport;
  if (name == "help" || name == "h") return &command.help;
  if (name == "version" || name == "V") return &command.version;
  return name == "list-boards" ? &command.listsBoards : nullptr;
}

/// Before version 17 an option had two dashes, and its value was the next of `rest`.
Error parseWord(StringRef word, ArrayRef<StringRef>& rest, AocCommand& command) {
  if (!word.starts_with("-")) return command.build.inputs.push_back(word.str()), Error::success();
  StringRef option = word.ltrim('-');
  auto [name, value] = option.split('=');
  if (bool* flag = flagNamed(option, command)) {
    *flag = true;
    return Error::success();
  }
  if (is_contained({"fp-relaxed", "ffp-reassociate", "ffp-reassoc"}, name))
    return addEverywhere(command, "--reorder-sums"), Error::success();
  if (is_contained(ignoredFlags, name) || option == "sw-dimm-partition") return Error::success();
  if (is_contained({"o", "l", "L", "D", "U", "I", "march", "board", "emulator-channel-depth-model"}, name) ||
      is_contained(ignoredOptions, name)) {
    if (name == option && !rest.empty()) value = rest.consume_front();
    return value.empty() ? createStringError("needs a value") : parseValue(name, value, command);
  }
  if (!option.empty() && (StringRef("DUIL").contains(option.front()) ||
                          (option.starts_with("l") && option.ends_with(".aoclib"))))
    return parseValue(option.take_front(), option.drop_front(), command);
  if (errorToBool(compiler::parseOptions(word, compiler::OptionSet::Compile).takeError()))
    return createStringError("is not known; see 'aoc -help'");
  bool isForLinking = !errorToBool(compiler::parseOptions(word, compiler::OptionSet::Link).takeError());
  isForLinking&& word.starts_with("--") ? addEverywhere(command, word.str())
                                        : command.build.compileOptions.push_back(word.str());
  return Error::success();
}

void addDepthModel(AocCommand& command) {
  StringRef model = command.depthModel;
  if (const char* variable = getenv("CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE"); variable && model.empty())
    model = variable;
  // Intel's emulator too takes any other value of the variable for none.
  if (is_contained(depthModels, model)) addEverywhere(command, ("--channel-depths=" + model).str());
}

Expected<std::string> findLibrary(StringRef name, ArrayRef<StringRef> folders) {
  for (StringRef folder : folders)
    if (std::string path = (folder + "/" + name).str(); sys::fs::exists(path)) return path;
  if (sys::fs::exists(name)) return name.str();
  return createStringError("cannot find the library '" + name + "'; name its folder with '-L'");
}

/// The path of the outputs, without an extension.
std::string outputName(const AocCommand& command, StringRef input) {
  if (command.output.empty()) return sys::path::stem(input).str();
  StringRef extension = sys::path::extension(command.output);
  return command.output.drop_back(is_contained({".aocx", ".aoco", ".aocr"}, extension) ? extension.size() : 0)
      .str();
}

Error save(Expected<std::string> bytes, StringRef path) {
  return bytes ? writeNewFile(path, *bytes) : bytes.takeError();
}

Error build(AocCommand& command) {
  addDepthModel(command);
  FpgaBuild whole = command.build;
  for (StringRef library : command.libraries)
    if (Error error = findLibrary(library, command.libraryFolders).moveInto(whole.inputs.emplace_back()))
      return error;
  std::string name = outputName(command, whole.inputs.front());
  // The name is also that of the report's folder.
  if (StringRef last = sys::path::filename(name); last.empty() || last == "." || last == "..")
    return createStringError("'" + name + "' is no name for the output; give one with '-o'");
  bool wantsBitstream = !command.makesImage && !command.stopsAtObject && !command.stopsAtRtl;

  if (command.stopsAtObject) {
    for (const std::string& input : command.build.inputs) {
      FpgaBuild part{{input}, whole.compileOptions, {}};
      if (Error error = save(part.makeObject(), outputName(command, input) + ".aoco")) return error;
    }
  } else if (!wantsBitstream) {
    if (Error error = save(whole.link(Output::Image), name + (command.stopsAtRtl ? ".aocr" : ".aocx")))
      return error;
  }
  if (command.wantsReport || command.stopsAtRtl) {
    // The warnings have been shown.
    if (!wantsBitstream) whole.compileOptions.emplace_back("-w");
    std::string path = name + "/reports/report.html";
    if (Error error = save(whole.link(Output::HtmlReport), path)) return error;
    outs() << "aoc: the report is in " << path << '\n';
    outs().flush();
  }
  return wantsBitstream ? createStringError(noBitstream) : Error::success();
}

int fail(ExitStatus status, const Twine& message) {
  return failAs("aoc", status, createStringError(message));
}

} // namespace

int runAoc(ArrayRef<StringRef> arguments) {
  AocCommand command;
  while (!arguments.empty()) {
    StringRef word = arguments.consume_front();
    if (Error error = parseWord(word, arguments, command))
      return fail(BadUsage, "'" + word + "' " + toString(std::move(error)));
  }
  if (command.help)
    outs() << aocHelp;
  else if (command.version)
    printSdkVersion("aoc");
  else if (command.listsBoards)
    outs() << "Board list:\n  emulator\n     Weft's emulator, which stands in for any board\n";
  else if (command.build.inputs.empty())
    return fail(BadUsage, "no input file; see 'aoc -help'");
  else if (command.stopsAtObject && command.build.inputs.size() > 1 && !command.output.empty())
    return fail(BadUsage, "'-c' makes an object of each source, so '-o' cannot name them all");
  else if (Error error = build(command))
    return fail(BuildFailed, toString(std::move(error)));
  return Succeeded;
}

} // namespace weft
