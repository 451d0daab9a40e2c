#include "compiler/backends/spirv/lower_intrinsics.h"

#include "compiler/backends/spirv/declarations.h"
#include "compiler/backends/spirv/lower_builtins.h"
#include "compiler/common/address_space.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

std::optional<OpenCLLIB::Entrypoints> namesakeOf(Intrinsic::ID intrinsic) {
  using namespace OpenCLLIB;
  static constexpr std::pair<Intrinsic::ID, Entrypoints> namesakes[] = {{Intrinsic::abs, SAbs},
                                                                        {Intrinsic::acos, Acos},
                                                                        {Intrinsic::asin, Asin},
                                                                        {Intrinsic::atan, Atan},
                                                                        {Intrinsic::atan2, Atan2},
                                                                        {Intrinsic::ceil, Ceil},
                                                                        {Intrinsic::copysign, Copysign},
                                                                        {Intrinsic::cos, Cos},
                                                                        {Intrinsic::cosh, Cosh},
                                                                        {Intrinsic::ctlz, Clz},
                                                                        {Intrinsic::ctpop, Popcount},
                                                                        {Intrinsic::cttz, Ctz},
                                                                        {Intrinsic::exp, Exp},
                                                                        {Intrinsic::exp10, Exp10},
                                                                        {Intrinsic::exp2, Exp2},
                                                                        {Intrinsic::fabs, Fabs},
                                                                        {Intrinsic::floor, Floor},
                                                                        {Intrinsic::fma, Fma},
                                                                        {Intrinsic::fmuladd, Mad},
                                                                        {Intrinsic::ldexp, Ldexp},
                                                                        {Intrinsic::log, Log},
                                                                        {Intrinsic::log10, Log10},
                                                                        {Intrinsic::log2, OpenCLLIB::Log2},
                                                                        {Intrinsic::maxnum, Fmax},
                                                                        {Intrinsic::minnum, Fmin},
                                                                        {Intrinsic::nearbyint, Rint},
                                                                        {Intrinsic::pow, Pow},
                                                                        {Intrinsic::powi, Pown},
                                                                        {Intrinsic::rint, Rint},
                                                                        {Intrinsic::round, Round},
                                                                        {Intrinsic::roundeven, Rint},
                                                                        {Intrinsic::sadd_sat, SAdd_sat},
                                                                        {Intrinsic::sin, Sin},
                                                                        {Intrinsic::sinh, Sinh},
                                                                        {Intrinsic::smax, SMax},
                                                                        {Intrinsic::smin, SMin},
                                                                        {Intrinsic::sqrt, Sqrt},
                                                                        {Intrinsic::ssub_sat, SSub_sat},
                                                                        {Intrinsic::tan, Tan},
                                                                        {Intrinsic::tanh, Tanh},
                                                                        {Intrinsic::trunc, Trunc},
                                                                        {Intrinsic::uadd_sat, UAdd_sat},
                                                                        {Intrinsic::umax, UMax},
                                                                        {Intrinsic::umin, UMin},
                                                                        {Intrinsic::usub_sat, USub_sat}};
  for (auto [own, namesake] : namesakes)
    if (own == intrinsic) return namesake;
  return {};
}

/// Reverses the order of a value's pieces, which have `piece` bits.
Value* reversePieces(IRBuilder<>& builder, Value* value, unsigned piece) {
  unsigned bits = value->getType()->getScalarSizeInBits();
  Value* result = Constant::getNullValue(value->getType());
  for (unsigned from = 0; from < bits; from += piece) {
    Value* own = builder.CreateAnd(builder.CreateLShr(value, from), maskTrailingOnes<uint64_t>(piece));
    result = builder.CreateOr(result, builder.CreateShl(own, bits - piece - from));
  }
  return result;
}

Value* funnelShift(IRBuilder<>& builder, IntrinsicInst& call) {
  Constant* bits = ConstantInt::get(call.getType(), call.getType()->getScalarSizeInBits());
  Value* distance = builder.CreateURem(call.getArgOperand(2), bits);
  Value* rest = builder.CreateSub(bits, distance);
  bool isLeft = call.getIntrinsicID() == Intrinsic::fshl;
  Value* high = builder.CreateShl(call.getArgOperand(0), isLeft ? distance : rest);
  Value* both = builder.CreateOr(high, builder.CreateLShr(call.getArgOperand(1), isLeft ? rest : distance));
  return builder.CreateSelect(builder.CreateIsNull(distance), call.getArgOperand(!isLeft), both);
}

/// Computes with twice the width.
Value* withOverflow(IRBuilder<>& builder, WithOverflowInst& call) {
  Type* type = call.getLHS()->getType();
  auto widen = [&](Value* value) {
    return builder.CreateIntCast(value, type->getWithNewBitWidth(2 * type->getScalarSizeInBits()),
                                 call.isSigned());
  };
  Value* left = widen(call.getLHS());
  Value* exact = builder.CreateBinOp(call.getBinaryOp(), left, widen(call.getRHS()));
  Value* wrapped = builder.CreateTrunc(exact, type);
  Value* result = builder.CreateInsertValue(PoisonValue::get(call.getType()), wrapped, 0);
  return builder.CreateInsertValue(result, builder.CreateICmpNE(widen(wrapped), exact), 1);
}

/// Each class is a range of the bits.
Value* isInClass(IRBuilder<>& builder, Value* value, uint64_t classes) {
  const fltSemantics& format = value->getType()->getScalarType()->getFltSemantics();
  unsigned width = value->getType()->getScalarSizeInBits();
  Type* type = value->getType()->getWithNewType(builder.getIntNTy(width));
  Value* bits = builder.CreateBitCast(value, type);
  APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
  APInt sign = APInt::getSignMask(width);
  const std::array<APInt, 7> starts{APInt(width, 0), APInt(width, 1), normal, infinity,
                                    infinity + 1,    quiet,           sign};
  constexpr std::array<std::array<FPClassTest, 6>, 2> kinds{
      {{fcPosZero, fcPosSubnormal, fcPosNormal, fcPosInf, fcSNan, fcQNan},
       {fcNegZero, fcNegSubnormal, fcNegNormal, fcNegInf, fcSNan, fcQNan}}};
  Value* result = ConstantInt::getFalse(type->getWithNewBitWidth(1));
  for (bool isNegative : {false, true})
    for (auto [index, kind] : enumerate(kinds[isNegative])) {
      if (!(classes & kind)) continue;
      Value* past =
          builder.CreateSub(bits, ConstantInt::get(type, isNegative ? starts[index] | sign : starts[index]));
      result = builder.CreateOr(
          builder.CreateICmpULT(past, ConstantInt::get(type, starts[index + 1] - starts[index])), result);
    }
  return result;
}

/// SPIR-V can only copy, between ranges that do not overlap, and not zero bytes.
void lowerBulkAccess(MemIntrinsic& access) {
  auto* length = dyn_cast<ConstantInt>(access.getLength());
  if (isa<MemCpyInst>(access) && !(length && length->isZero())) return;
  auto* fill = dyn_cast<MemSetInst>(&access);
  if (length && length->isZero()) {
    // There is nothing to do.
  } else if (!fill) {
    if (!expandMemMoveAsLoop(cast<MemMoveInst>(&access), TargetTransformInfo(access.getDataLayout()))) return;
  } else if (length && fill->getValue() == ConstantInt::get(fill->getValue()->getType(), 0)) {
    // Readers know this form, and make no such variable.
    Type* type = ArrayType::get(fill->getValue()->getType(), length->getZExtValue());
    auto* zeros = new GlobalVariable(*fill->getModule(), type, true, GlobalValue::PrivateLinkage,
                                     Constant::getNullValue(type), "", nullptr, GlobalValue::NotThreadLocal,
                                     ConstantSpace);
    zeros->setAlignment(fill->getDestAlign());
    IRBuilder<>(fill).CreateMemCpy(fill->getRawDest(), fill->getDestAlign(), zeros, fill->getDestAlign(),
                                   length, fill->isVolatile());
  } else {
    expandMemSetAsLoop(fill);
  }
  access.eraseFromParent();
}

void lowerIntrinsic(IntrinsicInst& call, OperationBuilder& builder) {
  if (auto* access = dyn_cast<MemIntrinsic>(&call)) return lowerBulkAccess(*access);
  if (auto* checked = dyn_cast<WithOverflowInst>(&call))
    return builder.replaceWith(withOverflow(builder, *checked));
  if (std::optional number = namesakeOf(call.getIntrinsicID()); number && hasNativeWidth(call.getType())) {
    Operands operands;
    for (Use& argument : call.args())
      if (!call.paramHasAttr(argument.getOperandNo(), Attribute::ImmArg))
        operands.emplace_back(argument.get());
    return builder.replaceWith(builder.extended(*number, call.getType(), operands));
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::bswap: return builder.replaceWith(reversePieces(builder, call.getArgOperand(0), 8));
  case Intrinsic::bitreverse: return builder.replaceWith(reversePieces(builder, call.getArgOperand(0), 1));
  case Intrinsic::fshl:
  case Intrinsic::fshr: return builder.replaceWith(funnelShift(builder, call));
  case Intrinsic::is_fpclass:
    return builder.replaceWith(
        isInClass(builder, call.getArgOperand(0), cast<ConstantInt>(call.getArgOperand(1))->getZExtValue()));
  case Intrinsic::is_constant:
    return builder.replaceWith(builder.getInt1(isa<ConstantData>(call.getArgOperand(0))));
  case Intrinsic::invariant_start: return builder.replaceWith(PoisonValue::get(call.getType()));
  case Intrinsic::annotation:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::ptr_annotation: return builder.replaceWith(call.getArgOperand(0));
  default:
    if (call.getType()->isVoidTy() &&
        (call.isAssumeLikeIntrinsic() || call.getIntrinsicID() == Intrinsic::prefetch))
      builder.replaceWith(nullptr);
  }
}

} // namespace

void lowerIntrinsics(Function& function, Binary& binary) {
  for (Instruction* old : to_vector(make_pointer_range(instructions(function)))) {
    OperationBuilder builder(*old, binary);
    auto* call = dyn_cast<CallInst>(old);
    if (old->isAtomic())
      builder.replaceWith(lowerAtomicInstruction(*old, builder));
    else if (auto* intrinsic = dyn_cast<IntrinsicInst>(old))
      lowerIntrinsic(*intrinsic, builder);
    else if (call && is_contained(primitive::hardwareHints, call->getCalledOperand()->getName()))
      builder.replaceWith(nullptr);
  }
}

} // namespace weft::compiler::spirv
