#include "compiler/passes/simplify.h"

#include "compiler/passes/prepare/inline_calls.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// LLVM's passes take broken IR on trust, and could turn it into a wrong result.
void verify(const Function& function) {
  if (verifyFunction(function, &errs()))
    reportFatalInternalError("Weft made invalid code for " + function.getName());
}

} // namespace

void simplifyKernel(Kernel& kernel, Lowering& lowering) {
  constexpr StringLiteral passes =
      "sroa<modify-cfg>,infer-named-spaces,early-cse<memssa>,combine,simplifycfg,"
      "loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg,combine";
  lowering.optimiser.run(*kernel.function, lowering.options.optimise ? passes : afterInlining);
}

void removeRedundancy(Kernel& kernel, Lowering& lowering) {
  lowering.optimiser.run(*kernel.function,
                         "infer-named-spaces,gvn<no-pre;no-load-pre>,sccp,dse,adce,simplifycfg");
}

void normaliseKernel(Kernel& kernel, Lowering& lowering) { normalise(*kernel.function, lowering.optimiser); }

void simplifyRegions(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    verify(*region.function);
    if (kernel.regions.size() > 1)
      lowering.optimiser.run(*region.function, "simplifycfg,early-cse,combine,adce");
  }
}

void simplifyBodies(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    for (Function* body : {region.main, region.masked, region.jammed}) {
      if (!body || body == region.function) continue;
      verify(*body);
      lowering.optimiser.run(*body, "adce,simplifycfg,early-cse,loop-mssa(licm<allowspeculation>)");
    }
  }
}

void simplifyEntry(Kernel& kernel, Lowering& lowering) {
  constexpr StringLiteral usual =
      "sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg,"
      "loop-mssa(licm<allowspeculation>),loop(indvars,loop-deletion),early-cse<memssa>,vector-combine,"
      "combine,adce,simplifycfg";
  constexpr StringLiteral linear = "sroa<modify-cfg>,early-cse,combine,adce,simplifycfg";
  Function& entry = *kernel.function;
  if (!lowering.options.optimise) return lowering.optimiser.run(entry, afterInlining);
  lowering.optimiser.run(entry, isHuge(entry) ? linear : usual);
  auto isScalar = [](const Region& region) {
    return !region.schedule.maskedWidth && !region.schedule.runsOnce;
  };
  if (lowering.options.width != 1 && any_of(kernel.regions, isScalar))
    lowering.optimiser.run(entry, "loop-vectorize,slp-vectorizer,combine,simplifycfg");
}

Error dropUnused(Lowering& lowering) {
  Module& module = lowering.module;
  for (GlobalValue& value : module.global_values())
    if (!value.isDeclaration() && !value.getName().starts_with(abi::entryPrefix) &&
        !value.getName().starts_with("llvm."))
      value.setLinkage(GlobalValue::InternalLinkage);
  lowering.optimiser.run(module, "globaldce");
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
  }
  return Error::success();
}

} // namespace weft::compiler
