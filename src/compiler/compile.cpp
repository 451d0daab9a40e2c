#include "compiler/compile.h"

#include "base/os/supervisor.h"
#include "compiler/backends/codegen.h"
#include "compiler/backends/explain_code.h"
#include "compiler/backends/gpu/code_object.h"
#include "compiler/backends/rtl/tools/verilate.h"
#include "compiler/backends/shared_variables.h"
#include "compiler/backends/spirv/write_spirv.h"
#include "compiler/backends/target.h"
#include "compiler/common/context_errors.h"
#include "compiler/cpu_library.h"
#include "compiler/frontend/blocks.h"
#include "compiler/frontend/component_stores.h"
#include "compiler/frontend/constructors.h"
#include "compiler/frontend/expected_sub_groups.h"
#include "compiler/frontend/kernel_info.h"
#include "compiler/frontend/opencl_c.h"
#include "compiler/frontend/program_limits.h"
#include "compiler/frontend/read_ir.h"
#include "compiler/frontend/read_kernels.h"
#include "compiler/frontend/spirv/read_spirv.h"
#include "compiler/frontend/whole_program.h"
#include "compiler/hardware.h"
#include "compiler/pipeline/kernel_metadata.h"
#include "compiler/report/channel_run.h"
#include "compiler/report/formats.h"
#include "image/serialise.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using image::Action;
using image::ImageKind;
using image::Status;

std::string listSchedules(const image::NativeCode& code) {
  std::string text;
  for (const image::KernelCode& kernel : code.kernels) {
    image::ScheduleChoice own{kernel.vectorWidth, kernel.vectorDimension + 1, kernel.cpu.jammedRows};
    if (Triple(code.triple).isGPU())
      own = {.width = kernel.gpu.itemsPerThread,
             .along = own.along,
             .rows = kernel.gpu.rowsPerThread,
             .block = kernel.gpu.blockSize};
    text += kernel.name + ": " + describe(own) + '\n';
    for (const image::ScheduleChoice& other : kernel.tuning.alternatives)
      text += "  " + describe(other) + '\n';
  }
  return text;
}

/// One request on its way through the compiler.
class Build {
public:
  Build(const image::Request& request, const Settings& settings, Compilation& result)
      : request(request), settings(settings), result(result), log(result.response.log) {
    log.enable_colors(settings.colouredLog);
    result.decisions = Decisions(settings.wantsRemarks || wantsReport());
    if (settings.output == Output::Image) return;
    if (request.images.empty() && request.translator.empty())
      sources.add(settings.sourceName, request.source);
    for (const image::Header& header : request.headers) sources.add(header.name, header.source);
  }

  Status run() {
    bool fromSource = request.action == Action::Build || request.action == Action::Compile;
    if (request.action != Action::Specialise) {
      OptionSet set = fromSource ? OptionSet::Compile : OptionSet::Link;
      if (failed(parseOptions(request.options, set).moveInto(options))) return Status::InvalidOptions;
      options.isForGpus = all_of(targetNames(), namesGpu);
      options.isForNvidia = all_of(targetNames(), [](StringRef name) { return name.starts_with("nvptx"); });
      options.isForFpga |= request.isForFpga || options.hardware.simulation ||
                           is_contained(settings.targets, "fpga") || is_contained(settings.targets, "rtl");
      if (options.debugInfo && options.debugDirectory.empty())
        options.debugDirectory = result.response.sourceFolder = request.sourceFolder;
      for (const std::string& option : options.ignored)
        report(HighlightColor::Warning, "warning",
               "'" + option + "' is another compiler's option, and is ignored");
    }
    if (settings.sourceIsIr)
      failed(readIr(request.source, settings.sourceName, context).moveInto(module));
    else if (fromSource && !request.translator.empty())
      failed(readSpirv(request, options, context).moveInto(module));
    else if (fromSource)
      module = compileOpenClC(request, settings.sourceName, options, context, log, result.response);
    else if (failed(linkImages()))
      return Status::ProgramError;
    return module && !failed(makeOutput()) ? Status::Success : Status::ProgramError;
  }

  /// Verilator's time is not the build's.
  Status addModel() {
    if (!result.verilog || settings.output != Output::Image) return Status::Success;
    if (failed(rtl::verilate(*result.verilog, options.hardware.simulation)
                   .moveInto(program.models.emplace_back())))
      return Status::ProgramError;
    result.response.image = image::serialise(program);
    return Status::Success;
  }

private:
  bool wantsReport() const { return settings.output >= Output::TextReport; }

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

    auto partModule = request.action == Action::Specialise && !request.kernel.empty()
                          ? readKernels(part->bitcode, StringRef(request.kernel), context)
                          : parseBitcodeFile(MemoryBufferRef(part->bitcode, "image"), context);
    if (!partModule) return partModule.takeError();
    if (!module)
      module = std::move(*partModule);
    else if (Linker::linkModules(*module, std::move(*partModule)))
      return contextErrors.take();
    if (request.images.size() == 1) program.bitcode = std::move(part->bitcode);
    if (request.action == Action::Specialise) program.kernels = std::move(part->kernels);
    return Error::success();
  }

  Error makeOutput() {
    if (!settings.sourceIsIr) narrowComponentStores(*module);
    if (settings.passes.only) return runChosenPasses();
    if (settings.output == Output::Spirv) {
      Error error = writeSpirv(*module).moveInto(result.text);
      return joinErrors(std::move(error), contextErrors.take());
    }
    program.kind = request.action == Action::Compile ? ImageKind::Object
                   : options.createLibrary           ? ImageKind::Library
                                                     : ImageKind::Executable;
    // A variant must agree with the general code, which an older Weft may have made.
    if (program.kind == ImageKind::Executable && request.action != Action::Specialise) {
      if (makeBlockKernels(*module)) program.bitcode.clear();
      if (markExpectedSubGroups(*module)) program.bitcode.clear();
    }
    program.options = options.codeOptions();
    if (!options.channelDepths.empty()) program.channelDepths = image::depthModelNamed(options.channelDepths);
    program.variableBytes = variableBytes(*module);
    // For one kernel's variant, the others have not been read.
    if (request.action != Action::Specialise || request.kernel.empty())
      if (Error error = describeKernels(*module).moveInto(program.kernels)) return error;
    if (settings.output == Output::Image && program.bitcode.empty()) {
      raw_string_ostream out(program.bitcode);
      WriteBitcodeToFile(*module, out);
    }

    if (program.kind == ImageKind::Executable) {
      if (Error error = makeAllNativeCode()) return error;
    } else if (settings.output == Output::LlvmIr) {
      raw_string_ostream(result.text) << *module;
    } else if (settings.output != Output::Image) {
      return createStringError("an object or a library has no assembly and no report");
    }
    if (settings.channelRun)
      if (Error error = addChannelRun(result.decisions.kernels(), *settings.channelRun)) return error;
    raw_string_ostream out(result.text);
    switch (settings.output) {
    case Output::Image: result.response.image = image::serialise(program); break;
    case Output::TextReport: writeText(out, result.decisions.kernels(), sources); break;
    case Output::JsonReport: writeJson(out, result.decisions.kernels(), sources); break;
    case Output::HtmlReport: writeHtml(out, result.decisions.kernels(), sources); break;
    default: break;
    }
    return Error::success();
  }

  Expected<std::vector<image::KernelInfo>>
  chooseKernels(const std::string& name, const std::optional<image::KernelInfo>& constructor) {
    if (name.empty()) {
      std::vector<image::KernelInfo> kernels = program.kernels;
      if (constructor) kernels.push_back(*constructor);
      return kernels;
    }
    for (const image::KernelInfo& kernel : program.kernels)
      if (kernel.name == name) return std::vector{kernel};
    return createStringError("the program has no kernel '" + name + "'");
  }

  std::vector<std::string> targetNames() const {
    std::vector<std::string> targets = settings.targets;
    if (targets.empty()) targets = {request.target.empty() ? "host" : request.target};
    // The option limits a CPU's instructions, and means nothing to a GPU.
    if (!options.target.empty() && !namesGpu(targets.front())) targets = {options.target};
    return targets;
  }

  Error makeAllNativeCode() {
    std::vector<std::string> targets = targetNames();
    std::vector<WantedVariant> variants = settings.variants;
    WantedVariant requested{request.variant, request.kernel};
    if ((variants.empty() || settings.output == Output::Image) && !is_contained(variants, requested))
      variants.insert(variants.begin(), requested);
    std::optional<image::KernelInfo> constructor = makeConstructorKernel(*module);
    listVariables(*module);
    for (const std::string& name : targets) {
      Expected<Target> target = findTarget(name, options.optimise);
      if (!target) return target.takeError();
      if (isHardwareFor(*target)) {
        if (Error error = makeHardware(*target, constructor.has_value()))
          return joinErrors(std::move(error), contextErrors.take());
        continue;
      }
      for (const WantedVariant& variant : variants) {
        Expected<std::vector<image::KernelInfo>> kernels = chooseKernels(variant.kernel, constructor);
        if (!kernels) return kernels.takeError();
        bool isLast = &name == &targets.back() && &variant == &variants.back();
        std::unique_ptr<Module> own = isLast ? std::move(module) : CloneModule(*module);
        bool mayAddDistinct =
            target->kind == TargetKind::Cpu && variant == WantedVariant() && settings.variants.empty();
        bool mayDefer = mayAddDistinct && options.optimise && !options.debugInfo;
        Error error = makeCode(*own, *target,
                               {*kernels, variant.variant, mayAddDistinct, mayDefer ? request.allowance : 0});
        if (Error all = joinErrors(std::move(error), contextErrors.take())) return all;
      }
    }
    return Error::success();
  }

  bool isHardwareFor(const Target& target) const {
    return target.kind == TargetKind::Rtl || (target.isFpga() && wantsReport()) ||
           (options.hardware.simulation && settings.output == Output::Image && !target.isGpu());
  }

  Error makeHardware(const Target& target, bool hasConstructor) {
    std::unique_ptr<Module> own = CloneModule(*module);
    if (wantsReport())
      return explainHardware(*own, target, program.kernels, options.hardware, result.decisions);
    if (hasConstructor)
      return createStringError("Weft cannot build hardware for constructors at program scope");
    if (options.hardware.simulation && options.hardware.usesAvalon)
      return createStringError("the simulator's memory has no Avalon port; leave out '--avalon'");
    if (Error error = writeVerilog(*own, target, program.kernels, options.hardware).moveInto(result.verilog))
      return error;
    if (settings.output != Output::Image) result.text = result.verilog->text;
    return Error::success();
  }

  Error makeCode(Module& own, const Target& target, const WantedLibrary& wanted) {
    if (Error error = completeFor(own, target, wanted.kernels, wanted.variant)) return error;
    if (settings.output == Output::Image && !target.isGpu()) {
      auto libraries = makeCpuLibraries(own, target, wanted, lowerSettings(), result.decisions);
      if (libraries) std::ranges::move(*libraries, std::back_inserter(program.natives));
      return libraries.takeError();
    }
    image::NativeCode& code = program.natives.emplace_back();
    code.variant = wanted.variant;
    if (Error error = lower(own, target, wanted.kernels, lowerSettings(), code, result.decisions))
      return error;
    if (Error error = contextErrors.take()) return error;
    return emit(own, target, code);
  }

  LowerSettings lowerSettings() const {
    bool isForTuning = !request.kernel.empty() && options.schedule == image::ScheduleChoice();
    return {options, settings.passes,
            isForTuning || settings.output == Output::Schedules || settings.passes.only,
            options.debugInfo || settings.output >= Output::Assembly};
  }

  Error runChosenPasses() {
    Expected<Target> target = findTarget(targetNames().front(), options.optimise);
    if (!target) return target.takeError();
    image::NativeCode code;
    if (!settings.variants.empty()) code.variant = settings.variants.front().variant;
    Lowering lowering = makeLowering(*module, *target, lowerSettings(), code, result.decisions);
    if (Error error = holdsKernels(*module) ? resume(lowering) : begin(lowering, *target)) return error;
    if (Error error = runPipeline(target->pipeline(), lowering, settings.passes)) return error;
    result.text = printWithKernels(lowering);
    return contextErrors.take();
  }

  Error begin(Lowering& lowering, const Target& target) {
    Expected<std::vector<image::KernelInfo>> kernels = describeKernels(*module);
    if (!kernels) return kernels.takeError();
    // Other IR is taken as it is, so that it need have no kernel and may call what it likes.
    if (!module->getTargetTriple().isSPIR())
      retarget(*module, lowering.machine);
    else if (Error error = completeFor(*module, target, *kernels, lowering.options.variant))
      return error;
    enterKernels(lowering, *kernels);
    return Error::success();
  }

  Error resume(Lowering& lowering) {
    if (module->getTargetTriple() == lowering.machine.getTargetTriple()) return takeKernels(lowering);
    return createStringError("the IR is for " + module->getTargetTriple().str() +
                             "; name its target with '--target'");
  }

  Error emit(Module& own, const Target& target, image::NativeCode& code) {
    PrettyStackTraceString stage("Generating machine code");
    if (settings.output == Output::ExplainedObject)
      return generateCode(own, *target.machine, CodeGenFileType::ObjectFile).moveInto(result.text);
    if (wantsReport())
      return explainCode(own, target, code,
                         MutableArrayRef(result.decisions.kernels()).take_back(code.kernels.size()));
    if (settings.output == Output::Schedules) {
      result.text += listSchedules(code);
      return Error::success();
    }
    if (settings.output == Output::LlvmIr) {
      raw_string_ostream(result.text) << own;
      return Error::success();
    }
    if (settings.output == Output::Assembly) {
      Expected<std::string> text = writeAssembly(own, target, sources, options.debugInfo);
      if (text) result.text += *text;
      return text.takeError();
    }
    if (target.kind == TargetKind::Amdgcn) return makeCodeObject(own, *target.machine).moveInto(code.library);
    return generateCode(own, *target.machine, CodeGenFileType::AssemblyFile).moveInto(code.library);
  }

  const image::Request& request;
  const Settings& settings;
  Compilation& result;
  raw_string_ostream log;
  BuildOptions options;
  Sources sources{request.workingDirectory};
  LLVMContext context;
  ContextErrors contextErrors{context};
  std::unique_ptr<Module> module;
  image::Image program;
};

} // namespace

Compilation compile(const image::Request& request, const Settings& settings) {
  std::optional<Watch> watch(Watch::Timed);
  Compilation result;
  result.response.cacheable = true;
  Build build(request, settings, result);
  result.response.status = build.run();
  watch.reset();
  if (result.response.status == Status::Success) result.response.status = build.addModel();
  if (result.response.status != Status::Success) result.response.cacheable = false;
  return result;
}

} // namespace weft::compiler
