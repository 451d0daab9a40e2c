#include "compiler/passes/prepare/guard_division.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler {

void guardDivision(Function& function, Lowering&) {

  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (!division.isIntDivRem()) continue;
    const APInt* constant = nullptr;
    Value* divisor = division.getOperand(1);
    if (match(divisor, PatternMatch::m_APInt(constant)) && !constant->isZero() && !constant->isAllOnes())
      continue;

    IRBuilder<> builder(&division);
    Constant* one = ConstantInt::get(divisor->getType(), 1);
    if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem) {
      division.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor, one));
      continue;
    }
    // For -1, 0 and 1, divide by one and multiply by the divisor.
    Value* isUnit = builder.CreateICmpULE(builder.CreateAdd(divisor, one), builder.CreateAdd(one, one));
    division.setOperand(1, builder.CreateSelect(isUnit, one, divisor));
    if (division.getOpcode() == Instruction::SRem) continue;
    Value* sign = builder.CreateSelect(isUnit, divisor, one);
    Instruction* quotient = builder.Insert(division.clone());
    division.replaceAllUsesWith(builder.CreateMul(quotient, sign));
    division.eraseFromParent();
  }
}

} // namespace weft::compiler
