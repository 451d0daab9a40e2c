#include "compiler/passes/finish/emulate_half.h"

#include "compiler/common/half_bits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isHalfVector(const Type* type) { return type->isVectorTy() && type->getScalarType()->isHalfTy(); }

/// Whether the operation has the same result if it is done in `float` and then rounded.
bool worksInFloat(const Instruction& operation) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&operation))
    return is_contained<Intrinsic::ID>({Intrinsic::sqrt, Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc,
                                        Intrinsic::rint, Intrinsic::round, Intrinsic::roundeven,
                                        Intrinsic::minnum, Intrinsic::maxnum},
                                       call->getIntrinsicID());
  if (isa<FPTruncInst>(operation)) return operation.getOperand(0)->getType()->getScalarType()->isFloatTy();
  return isa<BinaryOperator, FCmpInst, FPExtInst, SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(operation);
}

Value* inFloat(Instruction& operation, IRBuilder<>& builder) {
  auto* call = dyn_cast<IntrinsicInst>(&operation);
  auto operands = map_to_vector(call ? call->args() : operation.operands(), [&](Value* operand) {
    return isHalfVector(operand->getType()) ? extendHalves(builder, operand) : operand;
  });
  Type* type = operation.getType();
  if (isHalfVector(type)) type = type->getWithNewType(builder.getFloatTy());
  if (call) return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands);
  if (auto* conversion = dyn_cast<CastInst>(&operation))
    return builder.CreateCast(conversion->getOpcode(), operands[0], type);
  if (auto* comparison = dyn_cast<FCmpInst>(&operation))
    return builder.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  return builder.CreateBinOp(cast<BinaryOperator>(operation).getOpcode(), operands[0], operands[1]);
}

} // namespace

void emulateHalfVectors(Function& function, Lowering& lowering) {
  if (lowering.unit.convertsHalves) return;
  for (Instruction& operation : make_early_inc_range(instructions(function))) {
    if (!worksInFloat(operation)) continue;
    bool givesHalves = isHalfVector(operation.getType());
    if (!givesHalves && !isHalfVector(operation.getOperand(0)->getType())) continue;
    IRBuilder<> builder(&operation);
    Value* result = inFloat(operation, builder);
    operation.replaceAllUsesWith(givesHalves ? roundToHalves(builder, result) : result);
    operation.eraseFromParent();
  }
}

} // namespace weft::compiler
