#include "compiler/backends/gpu/settle_maths.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using namespace PatternMatch;

bool isFusableSum(const User* user) {
  return (match(user, m_FAdd(m_Value(), m_Value())) || match(user, m_FSub(m_Value(), m_Value()))) &&
         cast<Instruction>(user)->hasAllowContract();
}

void fuse(Instruction& sum) {
  for (unsigned side : {0, 1}) {
    auto* product = dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() ||
        !all_of(product->users(), isFusableSum))
      continue;
    IRBuilder<> builder(&sum);
    std::array terms{product->getOperand(0), sum.getOperand(1 - side)};
    if (sum.getOpcode() == Instruction::FSub) terms[1 - side] = builder.CreateFNeg(terms[1 - side]);
    sum.replaceAllUsesWith(builder.CreateFMA(terms[0], product->getOperand(1), terms[1]));
    sum.eraseFromParent();
    return;
  }
}

} // namespace

void settleMaths(Function& function, Lowering&) {
  for (Instruction& operation : make_early_inc_range(instructions(function)))
    if (isFusableSum(&operation)) fuse(operation);
  for (Instruction& operation : instructions(function)) {
    if (!isa<FPMathOperator>(operation)) continue;
    operation.copyFastMathFlags(FastMathFlags());
    operation.setMetadata(LLVMContext::MD_fpmath, nullptr);
    if (match(&operation, m_Intrinsic<Intrinsic::fmuladd>()))
      cast<CallInst>(operation).setCalledFunction(
          Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::fma, operation.getType()));
  }
  for (StringRef freedom : {"no-signed-zeros-fp-math", "no-infs-fp-math", "no-nans-fp-math",
                            "less-precise-fpmad", "denormal-fp-math", "denormal-fp-math-f32"})
    function.removeFnAttr(freedom);
}

} // namespace weft::compiler
