#include "compiler/passes/finish/emulate_half.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// How many more bits a float's fraction has, and how much more its exponent's bias is.
constexpr unsigned extraDigits = 13;
constexpr uint32_t extraBias = 112U << 23;
/// As floats: the least normal half, the least number that no half reaches, and infinity.
constexpr uint32_t leastNormal = 113U << 23;
constexpr uint32_t beyondHalves = 143U << 23;
constexpr uint32_t infinity = 255U << 23;

bool isHalfVector(const Type* type) { return type->isVectorTy() && type->getScalarType()->isHalfTy(); }

Value* extend(IRBuilder<>& builder, Value* halves) {
  Type* words = halves->getType()->getWithNewType(builder.getInt32Ty());
  Type* floats = words->getWithNewType(builder.getFloatTy());
  auto word = [&](uint32_t value) { return ConstantInt::get(words, value); };
  Value* bits = builder.CreateZExt(builder.CreateBitCast(halves, words->getWithNewBitWidth(16)), words);
  Value* size = builder.CreateAnd(bits, 0x7fff);
  Value* shifted = builder.CreateShl(size, extraDigits);
  Value* normal =
      builder.CreateSelect(builder.CreateICmpSGT(size, word(0x7bff)), builder.CreateOr(shifted, infinity),
                           builder.CreateAdd(shifted, word(extraBias)));
  Value* tiny = builder.CreateFMul(builder.CreateSIToFP(size, floats), ConstantFP::get(floats, 0x1p-24));
  Value* result = builder.CreateSelect(builder.CreateICmpSLT(size, word(0x400)),
                                       builder.CreateBitCast(tiny, words), normal);
  return builder.CreateBitCast(builder.CreateOr(result, builder.CreateShl(builder.CreateXor(bits, size), 16)),
                               floats);
}

Value* round(IRBuilder<>& builder, Value* floats) {
  Type* words = floats->getType()->getWithNewType(builder.getInt32Ty());
  auto word = [&](uint32_t value) { return ConstantInt::get(words, value); };
  Value* bits = builder.CreateBitCast(floats, words);
  Value* size = builder.CreateAnd(bits, 0x7fffffff);
  // Just under half a unit is added, and the rest if the unit is odd.
  Value* odd = builder.CreateAnd(builder.CreateLShr(size, extraDigits), 1);
  Value* normal = builder.CreateLShr(builder.CreateAdd(builder.CreateAdd(size, odd), word(0xfff - extraBias)),
                                     extraDigits);
  // The last digit of one half is worth the least denormal, so the addition does the rounding.
  Constant* oneHalf = ConstantFP::get(floats->getType(), 0.5);
  Value* sum = builder.CreateFAdd(builder.CreateBitCast(size, floats->getType()), oneHalf);
  Value* tiny = builder.CreateSub(builder.CreateBitCast(sum, words), builder.CreateBitCast(oneHalf, words));
  Value* huge = builder.CreateSelect(builder.CreateICmpSGT(size, word(infinity)), word(0x7e00), word(0x7c00));
  Value* result = builder.CreateSelect(
      builder.CreateICmpSLT(size, word(leastNormal)), tiny,
      builder.CreateSelect(builder.CreateICmpSLT(size, word(beyondHalves)), normal, huge));
  result = builder.CreateOr(result, builder.CreateLShr(builder.CreateXor(bits, size), 16));
  return builder.CreateBitCast(builder.CreateTrunc(result, words->getWithNewBitWidth(16)),
                               words->getWithNewType(builder.getHalfTy()));
}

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
    return isHalfVector(operand->getType()) ? extend(builder, operand) : operand;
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
    operation.replaceAllUsesWith(givesHalves ? round(builder, result) : result);
    operation.eraseFromParent();
  }
}

} // namespace weft::compiler
