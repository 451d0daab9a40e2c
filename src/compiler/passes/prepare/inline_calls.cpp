#include "compiler/passes/prepare/inline_calls.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/source_names.h"
#include "compiler/passes/check/keep_faults.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool waitsForOthers(const Instruction& instruction) {
  return isBarrier(instruction) || isSubGroupBarrier(instruction);
}

class Inliner {
public:
  explicit Inliner(function_ref<void(Function&)> simplify) : simplify(simplify) {}

  Error flatten(Function& function) {
    auto [entry, isNew] = isFinished.try_emplace(&function, false);
    if (!isNew)
      return entry->second
                 ? Error::success()
                 : failure(function, "calls itself, which OpenCL does not allow; only recursion that comes "
                                     "last, or that constant arguments end, can be removed");
    SmallVector<CallBase*> calls;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (!call) continue;
      if (call->isInlineAsm() && function.getParent()->getTargetTriple().isNVPTX()) continue;
      if (call->isInlineAsm())
        return failure(function, "holds inline assembly, which only NVIDIA's GPUs take");
      if (!call->getCalledFunction())
        return failure(function, "makes an indirect call, or one that does not match its definition");
      if (!call->getCalledFunction()->isDeclaration()) calls.push_back(call);
    }
    for (CallBase* call : calls) {
      Function& callee = *call->getCalledFunction();
      if (Error error = flatten(callee)) return error;
      if (callee.hasFnAttribute(outOfLineTag) || isRoutine(callee)) continue;
      // Inlining would mark the barriers as leaving `restrict` memory alone, yet other work-items write it
      // there.
      if (any_of(callee.args(), std::mem_fn(&Argument::hasNoAliasAttr)) &&
          any_of(instructions(callee), waitsForOthers))
        for (Argument& parameter : callee.args()) {
          parameter.removeAttr(Attribute::NoAlias);
          call->removeParamAttr(parameter.getArgNo(), Attribute::NoAlias);
        }
      InlineFunctionInfo information;
      InlineResult result = InlineFunction(*call, information, false, nullptr, false);
      if (!result.isSuccess())
        return failure(callee, Twine("cannot be inlined: ") + result.getFailureReason());
    }
    simplify(function);
    isFinished[&function] = true;
    return Error::success();
  }

private:
  static Error failure(const Function& function, const Twine& problem) {
    return createStringError("function '" + sourceNameOf(function) + "' " + problem);
  }

  function_ref<void(Function&)> simplify;
  DenseMap<const Function*, bool> isFinished;
};

} // namespace

Error inlineCalls(ArrayRef<Function*> kernels, function_ref<void(Function&)> simplify) {
  Inliner inliner(simplify);
  for (Function* kernel : kernels)
    if (Error error = inliner.flatten(*kernel)) return error;
  return Error::success();
}

Error inlineAllCalls(Lowering& lowering) {
  auto kernels = to_vector(map_range(lowering.kernels, [](const Kernel& kernel) { return kernel.function; }));
  return inlineCalls(kernels, [&](Function& function) {
    if (lowering.options.variant.isChecked)
      simplifyKeepingFaults(function, lowering.optimiser);
    else
      lowering.optimiser.run(function, afterInlining);
  });
}

} // namespace weft::compiler
