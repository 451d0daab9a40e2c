#include "compiler/passes/prepare/promote_half.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {

void promoteHalfMultiplyAdds(Function& function, Lowering& lowering) {
  if (lowering.unit.hasHalfArithmetic) return;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || call->getIntrinsicID() != Intrinsic::fmuladd ||
        !call->getType()->getScalarType()->isHalfTy())
      continue;
    IRBuilder<> builder(call);
    Type* type = call->getType()->getWithNewType(builder.getFloatTy());
    auto operands = to_vector(
        map_range(call->args(), [&](Value* operand) { return builder.CreateFPExt(operand, type); }));
    call->replaceAllUsesWith(
        builder.CreateFPTrunc(builder.CreateIntrinsic(type, Intrinsic::fmuladd, operands), call->getType()));
    call->eraseFromParent();
  }
}

} // namespace weft::compiler
