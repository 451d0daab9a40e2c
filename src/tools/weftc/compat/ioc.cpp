#include "tools/weftc/compat/ioc.h"

#include "base/os/process.h"
#include "compiler/compile.h"
#include "image/build_id.h"
#include "image/serialise.h"
#include "tools/weftc/tool.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

using compiler::Output;
using image::Action;

constexpr const char* iocHelp = R"(Usage: ioc64 -input=FILE [options]
       ioc64 -cmd=link -binary=FILE,... [options]

Weft's compiler, with the command line of Intel's offline compiler.

  -cmd=build|compile|link  Make an executable (the default), make an object, or link objects
  -input=FILE              The OpenCL C source
  -binary=FILE,...         What to link: files that -ir wrote
  -bo="OPTIONS"            Build options, as for clBuildProgram or clLinkProgram
  -device=DEVICE           cpu (the default) or fpga_fast_emu
  -simd=SET                sse42, avx, avx2 or avx512 (default: all that this CPU has)
  -ir[=FILE]               Write a binary for clCreateProgramWithBinary (default: NAME.ir)
  -asm[=FILE]              Write assembly (NAME.asm)
  -llvm[=FILE]             Write the optimised LLVM IR (NAME.ll)
  -spir64[=FILE]           Write the portable spir64 module as LLVM bitcode (NAME.bc)
  -llvm-spir64[=FILE]      Write it as text (NAME.spir64.ll)
  -output[=FILE]           Write the build log there instead of to standard output (NAME.log)
  -help, -version
)";

enum class Product : uint8_t { Binary, Assembly, Ir, Bitcode, PortableIr, Log };

struct ProductFlag {
  StringLiteral name;
  Product product;
  StringLiteral suffix;
};

constexpr ProductFlag productFlags[] = {{"ir", Product::Binary, ".ir"},
                                        {"asm", Product::Assembly, ".asm"},
                                        {"llvm", Product::Ir, ".ll"},
                                        {"spir64", Product::Bitcode, ".bc"},
                                        {"llvm-spir64", Product::PortableIr, ".spir64.ll"},
                                        {"output", Product::Log, ".log"}};

struct IocCommand {
  Action action = Action::Build;
  StringRef source;
  SmallVector<StringRef> binaries;
  std::string options;
  /// A path is empty until `choosePaths` if the flag had no value.
  std::map<Product, std::string> paths;
  bool isForFpga = false;
  bool help = false;
  bool version = false;
};

Error parseAction(StringRef value, IocCommand& command) {
  auto action = StringSwitch<std::optional<Action>>(value)
                    .Case("build", Action::Build)
                    .Case("compile", Action::Compile)
                    .Case("link", Action::Link)
                    .Default(std::nullopt);
  if (!action) return createStringError("needs 'build', 'compile' or 'link'");
  command.action = *action;
  return Error::success();
}

Error parseDevice(StringRef value, IocCommand& command) {
  command.isForFpga = value.equals_insensitive("fpga_fast_emu");
  if (command.isForFpga || value.equals_insensitive("cpu")) return Error::success();
  if (value.equals_insensitive("gpu"))
    return createStringError("cannot be honoured: Weft does not compile for Intel GPUs; use '-device=cpu'");
  return createStringError("cannot be honoured: Weft's ioc64 compiles only for 'cpu' and 'fpga_fast_emu'");
}

Error parseSimd(StringRef value, IocCommand& command) {
  // No level of x86-64 has AVX without AVX2, so such a CPU gets the level below.
  StringRef target = StringSwitch<StringRef>(value.lower())
                         .Cases({"sse42", "avx"}, "x86-64-v2")
                         .Case("avx2", "x86-64-v3")
                         .Case("avx512", "x86-64-v4")
                         .Default("");
  if (target.empty()) return createStringError("needs 'sse42', 'avx', 'avx2' or 'avx512'");
  command.options += (" --target=" + target).str();
  return Error::success();
}

/// The error's text follows the flag.
Error parseFlag(StringRef word, IocCommand& command) {
  if (!word.starts_with("-")) return createStringError("is not a flag; name the source with '-input='");
  auto [name, value] = word.ltrim('-').split('=');
  // Scripts written for Windows leave the quotes in.
  if (value.size() >= 2 && value.starts_with("\"") && value.find('"', 1) == value.size() - 1)
    value = value.drop_front().drop_back();

  if (name == "cmd") return parseAction(value, command);
  if (name == "device") return parseDevice(value, command);
  if (name == "simd") return parseSimd(value, command);
  if (name == "spir32" || name == "llvm-spir32")
    return createStringError("cannot be honoured: Weft makes no 32-bit SPIR; use '-" + name.drop_back(2) +
                             "64'");
  if (name.contains("spirv")) return createStringError("cannot be honoured here: use 'weftc --emit-spirv'");

  const ProductFlag* flag = find_if(productFlags, [&](const ProductFlag& it) { return it.name == name; });
  if (flag != std::end(productFlags))
    command.paths[flag->product] = value;
  else if (name == "input")
    command.source = value;
  else if (name == "binary")
    value.split(command.binaries, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  else if (name == "bo")
    command.options += (" " + value).str();
  else if (name == "help" || name == "h")
    command.help = true;
  else if (name == "version")
    command.version = true;
  else
    return createStringError("is not known; see 'ioc64 -help'");
  return Error::success();
}

Expected<image::Request> makeRequest(const IocCommand& command) {
  image::Request request;
  request.action = command.action;
  request.options = command.options;
  request.workingDirectory = workingDirectory();

  if (command.binaries.empty()) {
    if (command.action == Action::Link) return createStringError("'-cmd=link' needs '-binary='");
    if (command.source.empty()) return createStringError("no '-input=' file; see 'ioc64 -help'");
    if (Error error = readInput(command.source).moveInto(request.source)) return error;
    return request;
  }
  if (!command.source.empty()) return createStringError("give either '-input=' or '-binary=', not both");
  if (command.action == Action::Compile) return createStringError("'-cmd=compile' needs '-input='");
  request.action = Action::Link;
  for (StringRef path : command.binaries) {
    if (Error error = readInput(path.trim()).moveInto(request.images.emplace_back())) return error;
    if (!image::hasImageMagic(request.images.back()))
      return createStringError("'" + path + "' is not a binary of Weft's; make it again with '-ir='");
  }
  return request;
}

Error choosePaths(IocCommand& command) {
  SmallVector<StringRef> inputs = command.binaries;
  if (inputs.empty()) inputs.push_back(command.source);
  for (const ProductFlag& flag : productFlags) {
    auto wanted = command.paths.find(flag.product);
    if (wanted == command.paths.end()) continue;
    std::string& path = wanted->second;
    if (path.empty()) path = (sys::path::stem(inputs.front()) + flag.suffix).str();
    for (StringRef input : inputs)
      if (sys::fs::equivalent(input.trim(), path))
        return createStringError("'-" + flag.name + "' would replace the input '" + input + "'");
  }
  return Error::success();
}

Expected<std::string> printBitcode(StringRef bitcode) {
  LLVMContext context;
  auto module = parseBitcodeFile(MemoryBufferRef(bitcode, "program"), context);
  if (!module) return module.takeError();
  std::string text;
  raw_string_ostream(text) << **module;
  return text;
}

/// `built` is the response to `request` as an image.
Expected<std::string> make(Product product, const image::Request& request, compiler::Settings settings,
                           const image::Response& built) {
  if (product == Product::Binary) return built.image;
  if (product == Product::Bitcode) return image::deserialise(built.image)->bitcode;
  if (product == Product::PortableIr) return printBitcode(image::deserialise(built.image)->bitcode);
  settings.output = product == Product::Assembly ? Output::Assembly : Output::LlvmIr;
  compiler::Compilation result = compiler::compile(request, settings);
  if (result.response.status == image::Status::Success) return std::move(result.text);
  return createStringError(StringRef(result.response.log).rtrim().rsplit("error: ").second);
}

int failAsIoc(ExitStatus status, Error error) { return failAs("ioc64", status, std::move(error)); }

int build(IocCommand& command) {
  Expected<image::Request> request = makeRequest(command);
  if (!request) return failAsIoc(BadUsage, request.takeError());
  if (Error error = choosePaths(command)) return failAsIoc(BadUsage, std::move(error));
  auto logPath = command.paths.extract(Product::Log);
  compiler::Settings settings;
  if (!command.source.empty()) settings.sourceName = command.source;
  if (command.isForFpga) settings.targets = {"fpga"};
  settings.colouredLog = !logPath && outs().has_colors();

  image::Response built = compiler::compile(*request, settings).response;
  bool succeeded = built.status == image::Status::Success;
  if (succeeded)
    for (const auto& [product, path] : command.paths) {
      Expected<std::string> bytes = make(product, *request, settings, built);
      if (Error error = bytes ? writeFile(path, *bytes) : bytes.takeError())
        return failAsIoc(BuildFailed, std::move(error));
    }
  std::string log = built.log + (succeeded ? "Build succeeded!\n" : "Build failed!\n");
  if (Error error = writeFile(logPath ? logPath.mapped() : "-", log))
    return failAsIoc(BuildFailed, std::move(error));
  if (succeeded) return Succeeded;
  return built.status == image::Status::InvalidOptions ? BadUsage : BuildFailed;
}

} // namespace

int runIoc(ArrayRef<StringRef> arguments) {
  IocCommand command;
  for (StringRef word : arguments)
    if (Error error = parseFlag(word, command))
      return failAsIoc(BadUsage, createStringError("'" + word + "' " + toString(std::move(error))));
  if (command.help)
    outs() << iocHelp;
  else if (command.version)
    outs() << "ioc64 of Weft " << image::releaseVersion() << " (build " << image::buildId() << ")\n";
  else
    return build(command);
  return Succeeded;
}

} // namespace weft
