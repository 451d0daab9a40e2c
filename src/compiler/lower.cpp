#include "compiler/lower.h"

#include "abi/gpu.h"
#include "compiler/backends/codegen.h"
#include "compiler/backends/gpu/gpu_pipeline.h"
#include "compiler/backends/gpu/relax_calls.h"
#include "compiler/backends/shared_variables.h"
#include "compiler/frontend/program_limits.h"
#include "compiler/frontend/whole_program.h"
#include "compiler/passes/check/keep_faults.h"

#include <llvm/Support/PrettyStackTrace.h>

using namespace llvm;

namespace weft::compiler {

Lowering makeLowering(Module& module, const Target& target, const LowerSettings& settings,
                      image::NativeCode& code, Decisions& decisions) {
  const BuildOptions& options = settings.options;
  CodeOptions codeOptions{options.width, options.optimise, code.variant};
  codeOptions.schedule =
      code.variant.schedule == image::ScheduleChoice() ? options.schedule : code.variant.schedule;
  codeOptions.mayFlushDenormals = options.mayFlushDenormals;
  codeOptions.wantsAlternatives = settings.wantsAlternatives;
  VectorUnit unit = target.vectorUnit();
  for (bool* prefers : {&unit.prefersGathers, &unit.prefersStridedGathers})
    *prefers = isOn(codeOptions.schedule.gathers, *prefers);
  return {module, *target.machine, unit, codeOptions, code, decisions};
}

Error completeFor(Module& module, const Target& target, ArrayRef<image::KernelInfo> kernels,
                  const image::Variant& variant) {
  if (variant.isChecked && target.isGpu()) return createStringError("a GPU has no checked variant");
  if (variant.isCounted && target.isGpu()) return createStringError("a GPU has no counted variant");
  if (variant.isChecked) prepareForChecks(module);
  if (target.isGpu()) relaxCalls(module);
  if (Error error = makeWholeProgram(module, kernels, target.isGpu() ? gpuOverlay : "")) return error;
  retarget(module, *target.machine);
  return Error::success();
}

Error lower(Module& module, const Target& target, ArrayRef<image::KernelInfo> kernels,
            const LowerSettings& settings, image::NativeCode& code, Decisions& decisions) {
  PrettyStackTraceString stage("Optimising the kernels");
  code.triple = target.machine->getTargetTriple().str();
  code.cpu = target.machine->getTargetCPU();
  code.features = target.features;
  Lowering lowering = makeLowering(module, target, settings, code, decisions);
  enterKernels(lowering, kernels);
  if (Error error = runPipeline(target.pipeline(), lowering, settings.passes)) return error;
  if (Error error = checkPrivateMemory(code.kernels)) return error;
  exportVariables(module, code);
  if (GlobalVariable* table = target.isGpu() ? module.getNamedGlobal(abi::variableTable) : nullptr)
    table->setName(abi::gpuVariableTable);
  prepareForCodegen(module, settings.keepsDebugInfo);
  return Error::success();
}

} // namespace weft::compiler
