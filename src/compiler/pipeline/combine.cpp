#include "compiler/pipeline/combine.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// InstCombine itself stops looking for a variable that only copies a constant at this many uses.
constexpr unsigned mostVisibleUses = 300;

/// Gives the variable's users its address through a call that the optimiser cannot see through.
CallInst* hide(AllocaInst& variable) {
  FunctionCallee identity =
      variable.getModule()->getOrInsertFunction("weft.hidden", variable.getType(), variable.getType());
  CallInst* address = IRBuilder<>(variable.getNextNode()).CreateCall(identity, {&variable});
  variable.replaceUsesWithIf(address, [&](const Use& use) {
    return use.getUser() != address && !isa<LifetimeIntrinsic>(use.getUser());
  });
  return address;
}

} // namespace

PreservedAnalyses CombinePass::run(Function& function, FunctionAnalysisManager& analyses) {
  SmallVector<WeakVH> hidden;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->hasNUsesOrMore(mostVisibleUses))
      hidden.emplace_back(hide(*variable));
  if (hidden.empty()) return combiner.run(function, analyses);

  analyses.invalidate(function, PreservedAnalyses::none());
  combiner.run(function, analyses);
  for (Value* address : hidden) {
    auto* call = cast_if_present<CallInst>(address);
    if (!call) continue;
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
  return PreservedAnalyses::none();
}

} // namespace weft::compiler
