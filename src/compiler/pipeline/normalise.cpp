#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isHint(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->use_empty() &&
         (intrinsic->isAssumeLikeIntrinsic() || intrinsic->getIntrinsicID() == Intrinsic::prefetch);
}

} // namespace

void makeReducible(Function& function, Optimiser& optimiser) {
  ReversePostOrderTraversal<const Function*> order(&function);
  if (!containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(DominatorTree(function)))) return;
  optimiser.run(function, "lower-switch,fix-irreducible");
  EliminateUnreachableBlocks(function);
}

void normalise(Function& function, Optimiser& optimiser) {
  EliminateUnreachableBlocks(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (isa<UnreachableInst>(instruction)) {
      Type* type = function.getReturnType();
      IRBuilder<>(&instruction).CreateRet(type->isVoidTy() ? nullptr : PoisonValue::get(type));
    }
    if (isa<UnreachableInst>(instruction) || isHint(instruction)) instruction.eraseFromParent();
  }
  makeReducible(function, optimiser);
  optimiser.run(function, "loop-simplify,lcssa");
}

NormalCopy::NormalCopy(Function& original, Optimiser& optimiser) : optimiser(optimiser) {
  ValueToValueMapTy clones;
  function = CloneFunction(&original, clones);
  normalise(*function, optimiser);
}

Function* copyWithoutVectors(Function& original, Optimiser& optimiser) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(&original, clones);
  optimiser.run(*copy, "scalarizer,instsimplify,early-cse,adce");
  normalise(*copy, optimiser);
  return copy;
}

} // namespace weft::compiler
