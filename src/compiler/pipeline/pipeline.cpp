#include "compiler/pipeline/pipeline.h"

#include "compiler/analysis/routines.h"
#include "compiler/pipeline/kernel_metadata.h"

#include <llvm/Support/PrettyStackTrace.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool holds(When condition, const Lowering& lowering, const Kernel* kernel) {
  switch (condition) {
  case When::Optimising: return lowering.options.optimise;
  case When::Vectorising: return kernel->fixedWidth() != 1;
  case When::Checking: return lowering.options.variant.isChecked;
  case When::Counting: return lowering.options.variant.isCounted;
  case When::Fibre: return kernel->code.fpga.usesChannels;
  case When::Always: break;
  }
  return true;
}

const NamedPass* findPass(ArrayRef<NamedPass> pipeline, StringRef name) {
  const NamedPass* found = find_if(pipeline, [&](const NamedPass& pass) { return pass.name == name; });
  return found == pipeline.end() ? nullptr : found;
}

class Runner {
public:
  Runner(ArrayRef<NamedPass> pipeline, Lowering& lowering, const PassOptions& options)
      : pipeline(pipeline), lowering(lowering), options(options) {}

  Error run(const NamedPass& pass, bool isForced) {
    PrettyStackTraceFormat note("Running the pass '%s'", pass.name.str().c_str());
    bool hasRun = false;
    auto applies = [&](const Kernel* kernel) {
      bool result = isForced || holds(pass.when, lowering, kernel);
      hasRun |= result;
      return result;
    };
    if (Error error = visit(pass, applies)) return error;
    if (!hasRun) return Error::success();
    if (pass.preserves == Preserves::Nothing) lowering.optimiser.forgetAll();
    for (Kernel& kernel : lowering.kernels) {
      // A pass may have replaced the function by one of another type.
      if (kernel.stage < Stage::Item && pass.reaches != Stage::Item)
        kernel.function = lowering.module.getFunction(kernel.info.name);
      kernel.stage = pass.reaches.value_or(kernel.stage);
    }
    if (is_contained(options.printAfter, pass.name) || is_contained(options.printAfter, "all"))
      errs() << "; *** IR after " << pass.name << " ***\n" << printWithKernels(lowering);
    return Error::success();
  }

  Error runAlone(const NamedPass& pass) {
    if (!std::holds_alternative<PassOnFunctions>(pass.run) && !lowering.kernels.empty()) {
      Stage needed = Stage::Source;
      for (const NamedPass& earlier : make_range(pipeline.begin(), &pass)) {
        needed = earlier.reaches.value_or(needed);
        if (lowering.kernels.front().stage < needed)
          if (Error error = run(earlier, true)) return error;
      }
      if (lowering.kernels.front().stage != needed)
        return createStringError("the kernels are past the stage that the pass '" + pass.name + "' works on");
    }
    return run(pass, true);
  }

private:
  Error visit(const NamedPass& pass, function_ref<bool(const Kernel*)> applies) {
    if (const auto* onModule = std::get_if<PassOnModule>(&pass.run))
      return applies(nullptr) ? (*onModule)(lowering) : Error::success();
    if (const auto* onFunction = std::get_if<PassOnFunctions>(&pass.run)) {
      if (!applies(nullptr)) return Error::success();
      for (Function& function : lowering.module)
        if (!function.isDeclaration()) (*onFunction)(function, lowering);
      return Error::success();
    }
    DenseSet<Function*> visited;
    for (auto [index, kernel] : enumerate(lowering.kernels)) {
      if (!applies(&kernel)) continue;
      lowering.selectKernel(index);
      if (const auto* onKernel = std::get_if<PassOnKernels>(&pass.run)) {
        (*onKernel)(kernel, lowering);
      } else if (const auto* onItems = std::get_if<OnItems>(&pass.run)) {
        for (Function* routine : routinesOf(kernel.function))
          if (visited.insert(routine).second) onItems->run(*routine, lowering);
        onItems->run(*kernel.function, lowering);
      } else if (Error error = std::get<CheckOnKernels>(pass.run)(kernel, lowering)) {
        return error;
      }
    }
    return Error::success();
  }

  ArrayRef<NamedPass> pipeline;
  Lowering& lowering;
  const PassOptions& options;
};

} // namespace

Error checkPassNames(ArrayRef<NamedPass> pipeline, const PassOptions& options) {
  std::vector<std::string> names = options.printAfter;
  erase(names, "all");
  if (options.only) append_range(names, *options.only);
  for (const std::string& name : names)
    if (!findPass(pipeline, name))
      return createStringError("this target has no pass '" + name + "'; '--list-passes' names those it has");
  return Error::success();
}

void enterKernels(Lowering& lowering, ArrayRef<image::KernelInfo> kernels) {
  for (const image::KernelInfo& info : kernels) {
    Kernel& kernel = lowering.kernels.emplace_back();
    kernel.info = info;
    kernel.code.name = info.name;
    kernel.function = lowering.module.getFunction(info.name);
    kernel.forcedWidth = lowering.options.optimise ? lowering.options.width : 1;
    lowering.decisions.enterKernel(info.name, kernel.function->getSubprogram());
  }
}

Error runPipeline(ArrayRef<NamedPass> pipeline, Lowering& lowering, const PassOptions& options) {
  Runner runner(pipeline, lowering, options);
  if (options.only) {
    for (const std::string& name : *options.only)
      if (Error error = runner.runAlone(*findPass(pipeline, name))) return error;
    return Error::success();
  }
  for (const NamedPass& pass : pipeline)
    if (Error error = runner.run(pass, false)) return error;
  for (Kernel& kernel : lowering.kernels) lowering.native.kernels.push_back(std::move(kernel.code));
  return Error::success();
}

} // namespace weft::compiler
