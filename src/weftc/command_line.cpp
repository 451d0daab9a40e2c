#include "weftc/command_line.h"

#include "compiler/compile.h"
#include "compiler/targets/cpu_target.h"
#include "image/build_id.h"
#include "image/serialise.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace weft {
namespace {

using compiler::Output;

enum ExitStatus : uint8_t { Succeeded, BuildFailed, BadUsage };

constexpr const char* helpText = R"(Usage: weftc [options] file.cl
       weftc [options] image...

Compiles OpenCL C to an image for clCreateProgramWithBinary, or links images.
A file named - is standard input or output.

Output:
  -o FILE                 Write to FILE (default: NAME.weft; text goes to standard output)
  -c                      Make an object, to be linked later
  -create-library         Link images into a library
  -S                      Write assembly
  -emit-llvm              Write LLVM IR: the optimised code, or with -c the portable module
  --remarks               Print what the optimiser decided; write an image only if -o is given

Code:
  --target=CPU            host (default), x86-64, x86-64-v2, x86-64-v3 or x86-64-v4
  --vectorize=auto|off|N  How many work-items share a vector: a power of two up to 64
  -cl-opt-disable         Do not optimise
  -g                      Keep source lines in the machine code

Language:
  -D NAME[=VALUE]         Define a macro
  -U NAME                 Undefine a macro
  -I DIRECTORY            Look for headers in DIRECTORY
  -cl-std=VERSION         CL1.0, CL1.1, CL1.2 (default), CL2.0 or CL3.0
  -w, -Werror             Hide warnings, or make them errors
  -cl-...                 Any other option of clBuildProgram

  --help, --version
)";

struct Command {
  std::vector<StringRef> inputs;
  std::string outputPath;
  /// Whatever is not the command line's own, quoted for the parser of build options.
  std::string buildOptions;
  compiler::Settings settings;
  bool compileOnly = false;
  bool remarks = false;
  bool help = false;
  bool version = false;
};

void addBuildOption(Command& command, StringRef word) {
  raw_string_ostream out(command.buildOptions);
  sys::printArg(out, word, /*Quote=*/true);
  out << ' ';
}

Expected<Command> parseCommand(ArrayRef<StringRef> arguments) {
  Command command;
  while (!arguments.empty()) {
    StringRef word = arguments.consume_front();
    if (is_contained({"-o", "-D", "-U", "-I"}, word)) {
      if (arguments.empty()) return createStringError("'" + word + "' needs a value");
      StringRef value = arguments.consume_front();
      if (word == "-o")
        command.outputPath = value;
      else
        addBuildOption(command, (word + value).str());
    } else if (word == "-" || !word.starts_with("-")) {
      command.inputs.push_back(word);
    } else if (word == "-c") {
      command.compileOnly = true;
    } else if (word == "-S") {
      if (command.settings.output == Output::Image) command.settings.output = Output::Assembly;
    } else if (word == "-emit-llvm") {
      command.settings.output = Output::LlvmIr;
    } else if (word == "--remarks") {
      command.remarks = true;
    } else if (word == "--help" || word == "-h") {
      command.help = true;
    } else if (word == "--version") {
      command.version = true;
    } else if (word.consume_front("--target=")) {
      if (Error error = compiler::findCpuTarget(word, /*optimise=*/true).takeError()) return error;
      command.settings.target = word;
    } else {
      addBuildOption(command, word);
    }
  }
  return command;
}

Expected<image::Request> makeRequest(const Command& command) {
  if (command.inputs.empty()) return createStringError("no input file; see 'weftc --help'");
  image::Request request;
  request.options = command.buildOptions;
  SmallString<128> directory;
  if (!sys::fs::current_path(directory)) request.workingDirectory = directory.str();

  for (StringRef path : command.inputs) {
    auto file = MemoryBuffer::getFileOrSTDIN(path);
    if (!file) return createFileError(path, file.getError());
    StringRef bytes = (*file)->getBuffer();
    if (image::hasImageMagic(bytes)) {
      if (command.compileOnly) return createStringError("'-c' needs source, but '" + path + "' is an image");
      request.action = image::Action::Link;
      request.images.push_back(bytes.str());
    } else if (command.inputs.size() == 1) {
      request.action = command.compileOnly ? image::Action::Compile : image::Action::Build;
      request.source = bytes;
    } else {
      return createStringError("'" + path + "' is not an image; compile each source with '-c', then link");
    }
  }
  return request;
}

/// Empty if nothing is to be written.
Expected<std::string> chooseOutputPath(const Command& command) {
  std::string path = command.outputPath;
  if (path.empty() && command.settings.output != Output::Image) return "-";
  if (path.empty() && !command.remarks) {
    StringRef input = command.inputs.front();
    path = ((input == "-" ? "a" : sys::path::stem(input)) + ".weft").str();
  }
  for (StringRef input : command.inputs)
    if (sys::fs::equivalent(input, path))
      return createStringError("the output would replace the input '" + input + "'; name another with '-o'");
  return path;
}

int fail(ExitStatus status, Error error) {
  WithColor::error(errs(), "weftc") << toString(std::move(error)) << '\n';
  return status;
}

int build(Command& command) {
  Expected<image::Request> request = makeRequest(command);
  if (!request) return fail(BadUsage, request.takeError());
  Expected<std::string> outputPath = chooseOutputPath(command);
  if (!outputPath) return fail(BadUsage, outputPath.takeError());
  command.settings.sourceName = command.inputs.front() == "-" ? "<stdin>" : command.inputs.front();
  command.settings.colouredLog = errs().has_colors();

  compiler::Compilation result = compiler::compile(*request, command.settings);
  errs() << result.response.log;
  if (result.response.status == image::Status::InvalidOptions) return BadUsage;
  if (result.response.status != image::Status::Success) return BuildFailed;

  if (command.remarks) result.decisions.print(outs());
  if (outputPath->empty()) return Succeeded;
  Error error = writeToOutput(*outputPath, [&](raw_ostream& out) {
    out << (command.settings.output == Output::Image ? result.response.image : result.text);
    return Error::success();
  });
  return error ? fail(BuildFailed, std::move(error)) : Succeeded;
}

} // namespace

int runCommandLine(ArrayRef<StringRef> arguments) {
  Expected<Command> command = parseCommand(arguments);
  if (!command) return fail(BadUsage, command.takeError());
  if (command->help)
    outs() << helpText;
  else if (command->version)
    outs() << "weftc " << image::releaseVersion() << " (build " << image::buildId()
           << ", LLVM " LLVM_VERSION_STRING ")\n";
  else
    return build(*command);
  return Succeeded;
}

} // namespace weft
