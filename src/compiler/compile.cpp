#include "compiler/compile.h"

#include "compiler/context_errors.h"
#include "compiler/frontend/constructors.h"
#include "compiler/frontend/kernel_info.h"
#include "compiler/frontend/opencl_c.h"
#include "compiler/frontend/whole_program.h"
#include "compiler/targets/codegen.h"
#include "compiler/targets/cpu_pipeline.h"
#include "compiler/targets/cpu_target.h"
#include "compiler/targets/shared_object.h"
#include "compiler/targets/shared_variables.h"
#include "image/serialise.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using image::Action;
using image::ImageKind;
using image::Status;

/// One request on its way through the compiler.
class Build {
public:
  Build(const image::Request& request, const Settings& settings, Compilation& result)
      : request(request), settings(settings), result(result), log(result.response.log) {
    log.enable_colors(settings.colouredLog);
  }

  Status run() {
    bool fromSource = request.action == Action::Build || request.action == Action::Compile;
    if (request.action != Action::Specialise) {
      OptionSet set = fromSource ? OptionSet::Compile : OptionSet::Link;
      if (failed(parseOptions(request.options, set).moveInto(options))) return Status::InvalidOptions;
      for (const std::string& option : options.ignored)
        report(HighlightColor::Warning, "warning",
               "'" + option + "' is another compiler's option, and is ignored");
    }
    if (fromSource)
      module = compileOpenClC(request, settings.sourceName, options, context, log, result.response);
    else if (failed(linkImages()))
      return Status::ProgramError;
    return module && !failed(makeOutput()) ? Status::Success : Status::ProgramError;
  }

private:
  void report(HighlightColor colour, StringRef severity, StringRef message) {
    WithColor(log, colour, settings.colouredLog ? ColorMode::Enable : ColorMode::Disable) << severity << ": ";
    log << message << '\n';
  }

  /// Logs `error`, if it is one.
  bool failed(Error error) {
    if (!error) return false;
    handleAllErrors(std::move(error), [&](const ErrorInfoBase& info) {
      report(HighlightColor::Error, "error", info.message());
    });
    return true;
  }

  Error linkImages() {
    PrettyStackTraceString stage("Linking the program's parts");
    if (request.images.empty()) return createStringError("there is nothing to link");
    for (const std::string& bytes : request.images)
      if (Error error = linkImage(bytes)) return error;
    return Error::success();
  }

  Error linkImage(const std::string& bytes) {
    std::string reason;
    std::optional<image::Image> part = image::deserialise(bytes, &reason);
    if (!part) return createStringError(reason);
    if (request.action == Action::Specialise && part->kind != ImageKind::Executable)
      return createStringError("the image is not an executable");

    Expected<BuildOptions> partOptions = parseOptions(part->options, OptionSet::Link);
    if (!partOptions) return partOptions.takeError();
    options.inherit(*partOptions);

    auto partModule = parseBitcodeFile(MemoryBufferRef(part->bitcode, "image"), context);
    if (!partModule) return partModule.takeError();
    if (!module)
      module = std::move(*partModule);
    else if (Linker::linkModules(*module, std::move(*partModule)))
      return contextErrors.take();
    if (request.images.size() == 1) program.bitcode = std::move(part->bitcode);
    return Error::success();
  }

  Error makeOutput() {
    program.kind = request.action == Action::Compile ? ImageKind::Object
                   : options.createLibrary           ? ImageKind::Library
                                                     : ImageKind::Executable;
    program.options = options.codeOptions();
    program.variableBytes = variableBytes(*module);
    if (Error error = describeKernels(*module).moveInto(program.kernels)) return error;
    if (settings.output == Output::Image && program.bitcode.empty()) {
      raw_string_ostream out(program.bitcode);
      WriteBitcodeToFile(*module, out);
    }

    if (program.kind == ImageKind::Executable) {
      if (Error error = makeNativeCode(program.natives.emplace_back())) return error;
    } else if (settings.output == Output::Assembly) {
      return createStringError("an object or a library has no assembly");
    }

    if (settings.output == Output::Image) result.response.image = image::serialise(program);
    if (settings.output == Output::LlvmIr) raw_string_ostream(result.text) << *module;
    return Error::success();
  }

  Expected<std::vector<image::KernelInfo>> chooseKernels() {
    std::optional<image::KernelInfo> constructor = makeConstructorKernel(*module);
    if (request.kernel.empty()) {
      std::vector<image::KernelInfo> kernels = program.kernels;
      if (constructor) kernels.push_back(*constructor);
      return kernels;
    }
    for (const image::KernelInfo& kernel : program.kernels)
      if (kernel.name == request.kernel) return std::vector{kernel};
    return createStringError("the program has no kernel '" + request.kernel + "'");
  }

  Error makeNativeCode(image::NativeCode& code) {
    Expected<CpuTarget&> target =
        findCpuTarget(options.target.empty() ? settings.target : options.target, options.optimise);
    if (!target) return target.takeError();
    TargetMachine& machine = *target->machine;
    code.triple = machine.getTargetTriple().str();
    code.cpu = machine.getTargetCPU();
    code.features = target->features;
    code.variant = request.variant;

    if (Error error = lower(machine, code)) return error;
    if (settings.output == Output::LlvmIr) return Error::success();

    PrettyStackTraceString stage("Generating machine code");
    if (settings.output == Output::Assembly)
      return joinErrors(generateCode(*module, machine, CodeGenFileType::AssemblyFile).moveInto(result.text),
                        contextErrors.take());
    Expected<std::vector<std::string>> objects = generateObjects(*module, machine);
    if (Error error = joinErrors(objects.takeError(), contextErrors.take())) return error;
    return linkSharedObject(*objects, options.debugInfo).moveInto(code.library);
  }

  Error lower(TargetMachine& machine, image::NativeCode& code) {
    PrettyStackTraceString stage("Optimising the kernels");
    Expected<std::vector<image::KernelInfo>> kernels = chooseKernels();
    if (!kernels) return kernels.takeError();
    listVariables(*module);
    if (Error error = makeWholeProgram(*module, *kernels))
      return joinErrors(std::move(error), contextErrors.take());
    retarget(*module, machine);

    CpuOptions cpuOptions;
    cpuOptions.width = options.width;
    cpuOptions.optimise = options.optimise;
    cpuOptions.variant = request.variant;
    if (Error error = lowerForCpu(*module, *kernels, machine, cpuOptions, code, result.decisions))
      return error;
    exportVariables(*module, code);
    prepareForCodegen(*module, options.debugInfo);
    return contextErrors.take();
  }

  const image::Request& request;
  const Settings& settings;
  Compilation& result;
  raw_string_ostream log;
  BuildOptions options;
  LLVMContext context;
  ContextErrors contextErrors{context};
  std::unique_ptr<Module> module;
  image::Image program;
};

} // namespace

Compilation compile(const image::Request& request, const Settings& settings) {
  Compilation result;
  result.response.cacheable = true;
  result.response.status = Build(request, settings, result).run();
  if (result.response.status != Status::Success) result.response.cacheable = false;
  return result;
}

} // namespace weft::compiler
