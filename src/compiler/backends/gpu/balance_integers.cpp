#include "compiler/backends/gpu/balance_integers.h"

#include "compiler/backends/gpu/gpu_operations.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In a shorter block, something else limits the speed.
constexpr int leastLogic = 48;

bool isShift(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call ? call->getIntrinsicID() == Intrinsic::fshl || call->getIntrinsicID() == Intrinsic::fshr
              : isa<Instruction>(value) && cast<Instruction>(value)->isShift();
}

/// How many more slots the block takes on the unit for logic than on the other, without its additions.
int excessOfLogic(const BasicBlock& block) {
  int halves = 0;
  for (const Instruction& step : block) {
    int words = static_cast<int>(divideCeil(step.getType()->getPrimitiveSizeInBits(), 32));
    // One instruction does any logic on three values.
    if (step.isBitwiseLogicOp())
      halves += words;
    else if (isShift(&step))
      halves += 2 * words;
    else if (step.getType()->isFPOrFPVectorTy() || step.getOpcode() == Instruction::Mul)
      halves -= 2 * words;
    // Chains through memory would only get longer.
    else if (isa<LoadInst, StoreInst>(step))
      halves -= 8;
  }
  return halves / 2;
}

/// Sums of 64 bits stay, since the wide product that they would need is slow.
bool shouldMove(const Instruction& sum) {
  // An addition comes free with a shift that has no other use.
  return sum.getOpcode() == Instruction::Add && sum.getType()->isIntegerTy(32) &&
         none_of(sum.operands(), [](const Value* term) {
           return isa<Constant>(term) || (isShift(term) && term->hasOneUse());
         });
}

} // namespace

void balanceIntegerUnits(Function& function, Lowering& lowering) {
  if (!lowering.machine.getTargetTriple().isNVPTX()) return;
  for (BasicBlock& block : function) {
    int excess = excessOfLogic(block);
    if (excess < leastLogic) continue;
    IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
    Value* one = nullptr;
    for (Instruction& sum : block) {
      if (!shouldMove(sum) || --excess < 0) continue;
      if (!one) one = builder.CreateXor(hiddenZero(builder), 1);
      sum.setOperand(0, BinaryOperator::CreateMul(sum.getOperand(0), one, "", sum.getIterator()));
    }
  }
}

} // namespace weft::compiler
