#include "compiler/passes/prepare/settle_rounding.h"

#include "compiler/analysis/gathered_sums.h"
#include "compiler/analysis/item_function.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {

void settleRounding(Function& function, Lowering& lowering) {
  FastMathFlags onlySigns;
  onlySigns.setNoSignedZeros();
  bool isRelaxed = any_of(instructions(function), [&](const Instruction& operation) {
    return isa<FPMathOperator>(operation) && operation.getFastMathFlags().any() &&
           operation.getFastMathFlags() != onlySigns;
  });
  if (isRelaxed) return;
  function.removeFnAttr("no-signed-zeros-fp-math");
  for (Instruction& operation : make_early_inc_range(instructions(function))) {
    if (isa<FPMathOperator>(operation)) operation.setHasNoSignedZeros(false);
    auto* call = dyn_cast<IntrinsicInst>(&operation);
    if (!call || call->getIntrinsicID() != Intrinsic::fmuladd) continue;
    // Such a loop waits for its sum, and an addition is ready sooner than a fused one.
    if (lowering.unit.hasFma && !sumsGatheredProducts(*call)) {
      call->setCalledFunction(
          Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::fma, call->getType()));
      call->setMetadata(contractedTag, MDNode::get(function.getContext(), {}));
      continue;
    }
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(builder.CreateFAdd(builder.CreateFMul(call->getOperand(0), call->getOperand(1)),
                                                call->getOperand(2)));
    call->eraseFromParent();
  }
}

} // namespace weft::compiler
