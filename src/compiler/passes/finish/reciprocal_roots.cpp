#include "compiler/passes/finish/reciprocal_roots.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/passes/finish/by_registers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

SmallVector<Instruction*> callsIn(Function& function) {
  return to_vector(make_pointer_range(make_filter_range(instructions(function), isReciprocalRoot)));
}

/// The only call on doubles asks for the root itself.
bool wantsRoot(const Value& value) { return value.getType()->getScalarType()->isDoubleTy(); }

Value* divide(IRBuilder<>& builder, Value* x) {
  return builder.CreateFDiv(ConstantFP::get(x->getType(), 1),
                            builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
}

/// Good to 14 bits with AVX-512, and otherwise to 11.
Value* estimateRegister(IRBuilder<>& builder, Value* x, const VectorUnit& unit) {
  unsigned lanes = componentCount(x->getType());
  if (!unit.hasMaskRegisters)
    return builder.CreateIntrinsic(lanes == 4 ? Intrinsic::x86_sse_rsqrt_ps : Intrinsic::x86_avx_rsqrt_ps_256,
                                   {x});
  if (wantsRoot(*x))
    return builder.CreateIntrinsic(lanes == 4 ? Intrinsic::x86_avx512_rsqrt14_pd_256
                                              : Intrinsic::x86_avx512_rsqrt14_pd_512,
                                   {x, x, builder.getInt8(0xff)});
  Intrinsic::ID id = lanes == 4   ? Intrinsic::x86_avx512_rsqrt14_ps_128
                     : lanes == 8 ? Intrinsic::x86_avx512_rsqrt14_ps_256
                                  : Intrinsic::x86_avx512_rsqrt14_ps_512;
  return builder.CreateIntrinsic(id,
                                 {x, x, Constant::getAllOnesValue(builder.getIntNTy(std::max(lanes, 8U)))});
}

Value* estimate(IRBuilder<>& builder, Value* x, const VectorUnit& unit) {
  return byRegisters(builder, x, unit.registerBits / x->getType()->getScalarSizeInBits(),
                     [&](ArrayRef<Value*> part) { return estimateRegister(builder, part[0], unit); });
}

/// Goldschmidt's step doubles the estimate's 14 bits, and the residue doubles them again. The divider stays
/// free.
void refineRoot(Instruction& call, const VectorUnit& unit) {
  IRBuilder<> builder(&call);
  Value* x = call.getOperand(0);
  Value* oneHalf = ConstantFP::get(x->getType(), 0.5);
  Value* y = estimate(builder, x, unit);
  Value* root = builder.CreateFMul(x, y);
  Value* slope = builder.CreateFMul(y, oneHalf);
  Value* error = builder.CreateFMA(builder.CreateFNeg(root), slope, oneHalf);
  root = builder.CreateFMA(root, error, root);
  slope = builder.CreateFMA(slope, error, slope);
  call.replaceAllUsesWith(
      builder.CreateFMA(builder.CreateFMA(builder.CreateFNeg(root), root, x), slope, root));
  call.eraseFromParent();
}

void refine(Instruction& call, const VectorUnit& unit) {
  IRBuilder<> builder(&call);
  Value* x = call.getOperand(0);
  auto number = [&](double value) { return ConstantFP::get(x->getType(), value); };
  // With e = 1 - x y y, the root is y (1 + e / 2 + 3 e e / 8 + ...).
  Value* y = estimate(builder, x, unit);
  Value* error = builder.CreateFMA(builder.CreateFNeg(builder.CreateFMul(x, y)), y, number(1));
  Value* series = unit.hasMaskRegisters ? number(0.5) : builder.CreateFMA(error, number(0.375), number(0.5));
  Value* refined = builder.CreateFMA(builder.CreateFMul(y, series), error, y);

  // The error is far off for zero, denormal, infinite and negative arguments.
  Value* isOdd = builder.CreateFCmpUGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, error), number(0.5));
  Value* anyIsOdd = builder.CreateFreeze(isOdd);
  if (auto* mask = dyn_cast<FixedVectorType>(isOdd->getType()))
    anyIsOdd =
        builder.CreateIsNotNull(builder.CreateBitCast(anyIsOdd, builder.getIntNTy(mask->getNumElements())));
  BasicBlock* usual = call.getParent();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      anyIsOdd, &call, false, MDBuilder(call.getContext()).createUnlikelyBranchWeights()));
  BasicBlock* rare = builder.GetInsertBlock();
  Value* mended = builder.CreateSelect(isOdd, divide(builder, x), refined);
  builder.SetInsertPoint(&call);
  PHINode* result = builder.CreatePHI(x->getType(), 2);
  result->addIncoming(refined, usual);
  result->addIncoming(mended, rare);
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

void divideForReciprocalRoots(Function& function, Lowering& lowering) {
  const VectorUnit& unit = lowering.unit;
  for (Instruction* call : callsIn(function)) {
    if (unit.hasRootEstimate && (unit.hasMaskRegisters || !wantsRoot(*call))) continue;
    IRBuilder<> builder(call);
    Value* x = call->getOperand(0);
    call->replaceAllUsesWith(wantsRoot(*call) ? builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x)
                                              : divide(builder, x));
    call->eraseFromParent();
  }
}

void refineReciprocalRoots(Function& function, Lowering& lowering) {
  const VectorUnit& unit = lowering.unit;
  if (!unit.hasRootEstimate) return;
  for (Instruction* call : callsIn(function)) (wantsRoot(*call) ? refineRoot : refine)(*call, unit);
}

} // namespace weft::compiler
