#include "compiler/passes/finish/quotients.h"

#include "compiler/common/components.h"
#include "compiler/passes/finish/by_registers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

/// The back end does better with a root in the divisor: it estimates the whole reciprocal root.
bool isWorthRefining(const Instruction& division) {
  auto root = m_Intrinsic<Intrinsic::sqrt>();
  return division.getOpcode() == Instruction::FDiv && division.getType()->getScalarType()->isFloatTy() &&
         componentCount(division.getType()) >= 4 && division.hasAllowReciprocal() && division.hasNoInfs() &&
         !match(division.getOperand(1), m_CombineOr(root, m_c_FMul(root, m_Value())));
}

Value* estimateRegister(IRBuilder<>& builder, Value* x) {
  unsigned lanes = componentCount(x->getType());
  Intrinsic::ID id = lanes == 4   ? Intrinsic::x86_avx512_rcp14_ps_128
                     : lanes == 8 ? Intrinsic::x86_avx512_rcp14_ps_256
                                  : Intrinsic::x86_avx512_rcp14_ps_512;
  return builder.CreateIntrinsic(id,
                                 {x, x, Constant::getAllOnesValue(builder.getIntNTy(std::max(lanes, 8U)))});
}

void refineQuotient(Instruction& division, const VectorUnit& unit) {
  IRBuilder<> builder(&division);
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  Value* reciprocal = byRegisters(builder, divisor, unit.registerBits / 32,
                                  [&](ArrayRef<Value*> part) { return estimateRegister(builder, part[0]); });
  Value* rough = builder.CreateFMul(dividend, reciprocal);
  Value* refined =
      builder.CreateFMA(builder.CreateFMA(builder.CreateFNeg(divisor), rough, dividend), reciprocal, rough);
  division.replaceAllUsesWith(builder.CreateSelect(builder.CreateFCmpORD(refined, refined), refined, rough));
  division.eraseFromParent();
}

} // namespace

void refineQuotients(Function& function, Lowering& lowering) {
  function.addFnAttr("reciprocal-estimates", "!divf,!vec-divf");
  if (!lowering.unit.hasMaskRegisters) return;
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (!isWorthRefining(division)) continue;
    refineQuotient(division, lowering.unit);
    function.removeFnAttr("no-nans-fp-math");
  }
}

} // namespace weft::compiler
