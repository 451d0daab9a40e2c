#include "compiler/backends/gpu/hide_constants.h"

#include "compiler/backends/gpu/gpu_operations.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using namespace PatternMatch;

/// The operand that goes into the hardware's approximation.
Use* approximatedOperand(Instruction& operation) {
  using namespace Intrinsic;
  auto* call = dyn_cast<IntrinsicInst>(&operation);
  if (!call ||
      !is_contained<ID>({nvvm_div_full, nvvm_div_approx_f, nvvm_rcp_approx_ftz_f, nvvm_sqrt_approx_f,
                         nvvm_sqrt_approx_ftz_f, nvvm_rsqrt_approx_f, nvvm_rsqrt_approx_ftz_f,
                         nvvm_rsqrt_approx_d, nvvm_ex2_approx, nvvm_ex2_approx_ftz, nvvm_lg2_approx_f,
                         nvvm_lg2_approx_ftz_f, nvvm_sin_approx_f, nvvm_cos_approx_f},
                        call->getIntrinsicID()))
    return nullptr;
  return &call->getArgOperandUse(call->arg_size() - 1);
}

bool isApproximateOnAmd(const Instruction& operation) {
  using namespace Intrinsic;
  auto* call = dyn_cast<IntrinsicInst>(&operation);
  ID id = call ? call->getIntrinsicID() : not_intrinsic;
  // For halves, these two may become one instruction that is not always rounded correctly.
  if (id == Intrinsic::sqrt || operation.getOpcode() == Instruction::FDiv)
    return operation.getType()->getScalarType()->isHalfTy();
  return is_contained<ID>({amdgcn_rcp, amdgcn_rsq, amdgcn_sqrt, amdgcn_exp2, amdgcn_log, Intrinsic::exp2,
                           Intrinsic::log2, Intrinsic::sin, Intrinsic::cos},
                          id);
}

/// `zero` is an integer that no compiler knows.
Value* hide(IRBuilder<>& builder, Value* value, Value* zero) {
  Type* type = value->getType();
  Type* bits = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  zero = builder.CreateZExtOrTrunc(zero, bits->getScalarType());
  if (auto* vector = dyn_cast<VectorType>(type))
    zero = builder.CreateVectorSplat(vector->getElementCount(), zero);
  return builder.CreateBitCast(builder.CreateOr(zero, builder.CreateBitCast(value, bits)), type);
}

/// AMD's back end cannot always find registers for a fence. It folds constants too, also those in a choice
/// or a vector.
void removeFences(Function& function) {
  for (Instruction& fence : make_early_inc_range(instructions(function))) {
    Value* value = nullptr;
    if (!match(&fence, m_Intrinsic<Intrinsic::arithmetic_fence>(m_Value(value)))) continue;
    IRBuilder<> builder(&fence);
    // No instruction has an odd address.
    if (isa<Constant, SelectInst>(value) || value->getType()->isVectorTy())
      value =
          hide(builder, value, builder.CreateAnd(builder.CreateIntrinsic(Intrinsic::amdgcn_s_getpc, {}), 1));
    fence.replaceAllUsesWith(value);
    fence.eraseFromParent();
  }
}

} // namespace

void fenceApproximations(Function& function, Lowering& lowering) {
  if (!lowering.machine.getTargetTriple().isAMDGCN()) return;
  for (Instruction& operation : instructions(function)) {
    if (!isApproximateOnAmd(operation)) continue;
    for (Use& operand : operation.operands())
      if (!isa<Constant>(operand))
        operand.set(IRBuilder<>(&operation).CreateArithmeticFence(operand, operand->getType()));
  }
}

void hideConstantsFromDriver(Function& function, Lowering& lowering) {
  if (lowering.machine.getTargetTriple().isAMDGCN()) return removeFences(function);
  for (Instruction& operation : instructions(function)) {
    Use* operand = approximatedOperand(operation);
    if (!operand || !isa<Constant>(operand->get())) continue;
    IRBuilder<> builder(&operation);
    operand->set(hide(builder, operand->get(), hiddenZero(builder)));
  }
}

} // namespace weft::compiler
