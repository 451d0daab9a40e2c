#include "tools/weftc/command_line.h"

#include "base/os/process.h"
#include "compiler/backends/rtl/tools/synthesise.h"
#include "compiler/backends/target.h"
#include "compiler/report/diff.h"
#include "image/build_id.h"
#include "image/serialise.h"
#include "image/spirv.h"
#include "tools/weftc/command.h"
#include "tools/weftc/tool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft {
namespace {

using compiler::Output;

Expected<image::Request> makeRequest(const Command& command) {
  if (command.inputs.empty()) return createStringError("no input file; see 'weftc --help'");
  image::Request request;
  request.options = command.buildOptions;
  request.workingDirectory = workingDirectory();
  request.openClMinor = image::openClMinorWith(image::findSpirvTranslator(ownProgram()));

  for (StringRef path : command.inputs) {
    auto file = MemoryBuffer::getFileOrSTDIN(path);
    if (!file) return createFileError(path, file.getError());
    StringRef bytes = (*file)->getBuffer();
    if (image::hasImageMagic(bytes)) {
      if (command.compileOnly) return createStringError("'-c' needs source, but '" + path + "' is an image");
      request.action = image::Action::Link;
      request.images.push_back(bytes.str());
    } else if (command.inputs.size() == 1) {
      request.action = command.compileOnly || command.dependencies.replaceOutput ? image::Action::Compile
                                                                                 : image::Action::Build;
      request.source = bytes;
      if (!image::hasSpirvMagic(bytes)) continue;
      request.translator = image::findSpirvTranslator(ownProgram());
      if (request.translator.empty())
        return createStringError("'" + path +
                                 "' is SPIR-V, which needs llvm-spirv; install it, or name it in "
                                 "WEFT_SPIRV_TRANSLATOR");
    } else {
      return createStringError("'" + path + "' is not an image; compile each source with '-c', then link");
    }
  }
  return request;
}

std::string defaultImagePath(const Command& command) {
  StringRef input = command.inputs.front();
  return ((input == "-" ? "a" : sys::path::stem(input)) + (command.settings.output == Output::Spirv ? ".spv"
                                                           : command.settings.output == Output::Verilog
                                                               ? ".v"
                                                               : ".weft"))
      .str();
}

/// Empty if nothing is to be written.
std::string chooseOutputPath(const Command& command) {
  if (command.dependencies.replaceOutput) return {};
  if (!command.outputPath.empty()) return command.outputPath;
  if (is_contained({Output::Spirv, Output::Verilog}, command.settings.output))
    return defaultImagePath(command);
  if (command.settings.output != Output::Image) return "-";
  return command.settings.wantsRemarks ? "" : defaultImagePath(command);
}

std::string chooseRulePath(const Command& command) {
  const Dependencies& dependencies = command.dependencies;
  if (!dependencies.areWanted || !dependencies.path.empty())
    return dependencies.areWanted ? dependencies.path : "";
  if (dependencies.replaceOutput) return command.outputPath.empty() ? "-" : command.outputPath;
  SmallString<128> path(command.outputPath.empty() || command.outputPath == "-" ? defaultImagePath(command)
                                                                                : command.outputPath);
  sys::path::replace_extension(path, "d");
  return path.str().str();
}

Error writeRule(const Command& command, StringRef path, StringRef outputPath,
                const image::Response& response) {
  std::vector<RuleTarget> targets = command.dependencies.targets;
  if (targets.empty())
    targets.push_back(
        {outputPath.empty() || outputPath == "-" ? defaultImagePath(command) : outputPath.str()});
  std::vector<std::string> inputs;
  for (StringRef input : command.inputs)
    if (input != "-") inputs.push_back(input.str());
  auto headers =
      to_vector(map_range(response.filesRead, [](const image::FileRead& file) { return file.path; }));
  Expected<std::string> rule = makeRule(targets, inputs, headers, command.dependencies.hasPhonyRules);
  return rule ? writeFile(path, *rule) : rule.takeError();
}

Error synthesise(const compiler::rtl::Verilog& design, unsigned seed, StringRef verilogPath) {
  Expected<compiler::rtl::Synthesis> result = compiler::rtl::synthesise(design, seed, errs());
  if (!result) return result.takeError();
  outs() << result->report;
  if (result->bitstream.empty()) return Error::success();
  verilogPath.consume_back(".v");
  std::string path = verilogPath.str() + ".bit";
  if (Error error = writeFile(path, result->bitstream)) return error;
  outs() << "Wrote " << path
         << ". It is for measuring only: its pins suit no board, and no board has run it.\n";
  return Error::success();
}

int fail(ExitStatus status, Error error) { return failAs("weftc", status, std::move(error)); }

int build(Command& command) {
  Expected<image::Request> request = makeRequest(command);
  if (!request) return fail(BadUsage, request.takeError());
  std::string outputPath = chooseOutputPath(command);
  std::string rulePath = chooseRulePath(command);
  for (StringRef input : command.inputs)
    if (sys::fs::equivalent(input, outputPath) || sys::fs::equivalent(input, rulePath))
      return fail(BadUsage, createStringError("the output would replace the input '" + input +
                                              "'; name another with '-o'"));
  command.settings.sourceName = command.inputs.front() == "-" ? "<stdin>" : command.inputs.front();
  StringRef source = request->source;
  // A comment of IR, or the first line that LLVM prints, starts no OpenCL C.
  command.settings.sourceIsIr = command.settings.passes.only && request->images.empty() &&
                                (command.inputs.front().ends_with(".ll") ||
                                 command.inputs.front().ends_with(".bc") || source.starts_with("; "));
  // Remarks alone need no machine code.
  if (outputPath.empty()) command.settings.output = Output::LlvmIr;

  compiler::Compilation result = compiler::compile(*request, command.settings);
  errs() << result.response.log;
  if (result.response.status == image::Status::InvalidOptions) return BadUsage;
  if (result.response.status != image::Status::Success) return BuildFailed;
  if (command.settings.wantsRemarks) result.decisions.print(outs());
  // The rule comes first, so that make never takes an output without one to be up to date.
  if (!rulePath.empty())
    if (Error error = writeRule(command, rulePath, outputPath, result.response))
      return fail(BuildFailed, std::move(error));
  if (outputPath.empty()) return Succeeded;
  Error error =
      writeFile(outputPath, command.settings.output == Output::Image ? result.response.image : result.text);
  if (!error && command.synthesises) error = synthesise(*result.verilog, command.placementSeed, outputPath);
  return error ? fail(BuildFailed, std::move(error)) : Succeeded;
}

void listPasses(const Command& command) {
  const std::vector<std::string>& targets = command.settings.targets;
  for (const compiler::NamedPass& pass :
       cantFail(compiler::findTarget(targets.empty() ? "host" : targets.front(), true)).pipeline())
    outs() << pass.name << '\n';
}

int diff(const Command& command) {
  if (command.inputs.size() != 2) return fail(BadUsage, createStringError("'--diff' needs two JSON reports"));
  SmallVector<std::unique_ptr<MemoryBuffer>, 2> reports;
  for (StringRef path : command.inputs) {
    auto file = MemoryBuffer::getFileOrSTDIN(path);
    if (!file) return fail(BadUsage, createFileError(path, file.getError()));
    reports.push_back(std::move(*file));
  }
  Expected<unsigned> losses = compiler::diffReports(*reports[0], *reports[1], outs());
  return !losses ? fail(BadUsage, losses.takeError()) : *losses ? BuildFailed : Succeeded;
}

} // namespace

int runCommandLine(ArrayRef<StringRef> arguments) {
  Expected<Command> command = parseCommand(arguments);
  if (!command) return fail(BadUsage, command.takeError());
  switch (command->action) {
  case Command::Action::Build: return build(*command);
  case Command::Action::Diff: return diff(*command);
  case Command::Action::ListPasses: listPasses(*command); break;
  case Command::Action::Help: outs() << helpText; break;
  case Command::Action::Version:
    outs() << "weftc " << image::releaseVersion() << " (build " << image::buildId()
           << ", LLVM " LLVM_VERSION_STRING ")\n";
    break;
  }
  return Succeeded;
}

} // namespace weft
