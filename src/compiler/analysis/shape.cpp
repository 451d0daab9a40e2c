#include "compiler/analysis/shape.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

/// Larger strides help no access, and this keeps all sums and products of strides far from overflow.
constexpr int64_t strideLimit = int64_t{1} << 48;

/// A wrapped or divided index is guessed to be affine if it stays so for at least this many work-items.
constexpr uint64_t shortestRun = 16;

unsigned bitsOf(const Value* value) {
  return value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
}

bool canBeAffine(const Type* type) {
  return type->isPointerTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() >= 8 && type->getIntegerBitWidth() <= 64);
}

/// Brings a computed affine shape to its normal form.
Shape settle(const Instruction& instruction, Shape shape) {
  unsigned bits = bitsOf(&instruction);
  if (bits == 64) shape.signedExact = shape.unsignedExact = true;
  if (!shape.signedExact && !shape.unsignedExact) shape.stride = SignExtend64(shape.stride, bits);
  if (shape.stride <= -strideLimit || shape.stride >= strideLimit) return {Shape::Strided};
  return shape.stride == 0 && !shape.guessed ? Shape::uniform() : shape;
}

/// The flags of a linear operation's result, with the stride left to the caller.
Shape linearResult(const Instruction& instruction, ShapeLookup shapeOf) {
  Shape result = Shape::affine(0);
  if (isa<OverflowingBinaryOperator, TruncInst>(instruction)) {
    result.signedExact = instruction.hasNoSignedWrap();
    result.unsignedExact = instruction.hasNoUnsignedWrap();
  } else if (instruction.getOpcode() == Instruction::Xor) {
    result.unsignedExact = false;
  } else if (isa<FreezeInst>(instruction)) {
    result.signedExact = result.unsignedExact = false;
  }
  bool mayBeNegative = false;
  for (const Value* operand : instruction.operands()) {
    Shape shape = shapeOf(operand);
    if (shape.isUniform()) {
      mayBeNegative |= operand->getType()->isIntegerTy() && !operand->getType()->isIntegerTy(1) &&
                       !isKnownNonNegative(operand, instruction.getDataLayout());
      continue;
    }
    result.signedExact &= shape.signedExact;
    result.unsignedExact &= shape.unsignedExact;
    result.guessed |= shape.guessed;
  }
  // One base cannot hold both extensions of a negative operand.
  if (result.signedExact && mayBeNegative) result.unsignedExact = false;
  return result;
}

Shape scaled(const Instruction& instruction, ShapeLookup shapeOf) {
  Shape result = linearResult(instruction, shapeOf);
  Shape left = shapeOf(instruction.getOperand(0));
  Shape right = shapeOf(instruction.getOperand(1));
  if (left.stride == 0 && right.stride == 0 && instruction.getOpcode() == Instruction::Mul) return result;
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  bool shifts = instruction.getOpcode() == Instruction::Shl;
  if (!constant)
    return right.isUniform() || (left.isUniform() && !shifts) ? Shape{Shape::Strided} : Shape::varying();
  if (shifts && constant->getZExtValue() >= std::min(bitsOf(&instruction), 63U)) return Shape::varying();
  bool isUnsigned = result.unsignedExact && !result.signedExact;
  int64_t factor = shifts       ? int64_t{1} << constant->getZExtValue()
                   : isUnsigned ? static_cast<int64_t>(constant->getZExtValue())
                                : constant->getSExtValue();
  return MulOverflow(left.stride, factor, result.stride) ? Shape{Shape::Strided} : result;
}

Shape indexed(const GetElementPtrInst& address, ShapeLookup shapeOf) {
  Shape result = linearResult(address, shapeOf);
  result.stride = shapeOf(address.getPointerOperand()).stride;
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    Shape shape = shapeOf(index.getOperand());
    if (shape.isUniform()) continue;
    if (bitsOf(index.getOperand()) != 64) return Shape::varying();
    auto size = static_cast<int64_t>(index.getSequentialElementStride(address.getDataLayout()));
    int64_t step = 0;
    if (MulOverflow(shape.stride, size, step) || AddOverflow(result.stride, step, result.stride))
      return {Shape::Strided};
  }
  return result;
}

Shape linear(const Instruction& instruction, ShapeLookup shapeOf) {
  Shape result = linearResult(instruction, shapeOf);
  auto strideOf = [&](unsigned operand) { return shapeOf(instruction.getOperand(operand)).stride; };
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::Or: result.stride = strideOf(0) + strideOf(1); break;
  case Instruction::Sub: result.stride = strideOf(0) - strideOf(1); break;
  case Instruction::Xor: result.stride = -strideOf(0); break;
  case Instruction::Mul:
  case Instruction::Shl: return scaled(instruction, shapeOf);
  case Instruction::GetElementPtr: return indexed(cast<GetElementPtrInst>(instruction), shapeOf);
  case Instruction::ZExt: result.signedExact = result.unsignedExact = true; [[fallthrough]];
  default: result.stride = strideOf(0);
  }
  return result;
}

/// The stride that a monotonic instruction is guessed to have, if there is a likely one.
std::optional<int64_t> guessedStride(const Instruction& instruction, ShapeLookup shapeOf) {
  if (!isa<SExtInst, ZExtInst, BinaryOperator, MinMaxIntrinsic, SaturatingInst>(instruction)) return {};
  Shape left = shapeOf(instruction.getOperand(0));
  if (isa<CastInst>(instruction)) return left.stride;
  Shape right = shapeOf(instruction.getOperand(1));
  if (isa<MinMaxIntrinsic>(instruction) && left.isUniform()) return right.stride;
  if (isa<MinMaxIntrinsic>(instruction) && left.stride == right.stride) return left.stride;
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (instruction.getOpcode() == Instruction::And && !constant && (left.isUniform() || right.isUniform()))
    return left.stride + right.stride;
  // A partner at a distance of a power of two, as in sorting networks and FFTs.
  if (instruction.getOpcode() == Instruction::Xor && (left.isUniform() || right.isUniform()) &&
      left.stride + right.stride == 1 &&
      (!constant || constant->getValue().countr_zero() >= Log2_64(shortestRun)))
    return 1;
  if (!right.isUniform()) return {};
  if (isa<IntrinsicInst>(instruction)) return left.stride;

  uint64_t run = static_cast<uint64_t>(std::abs(left.stride)) * shortestRun;
  switch (instruction.getOpcode()) {
  case Instruction::And: {
    const APInt& mask = constant->getValue();
    bool keepsStride = mask.isShiftedMask() && countr_zero<uint64_t>(left.stride) >= int(mask.countr_zero());
    return keepsStride && mask.getZExtValue() >= run ? std::optional(left.stride) : std::nullopt;
  }
  case Instruction::URem:
  case Instruction::SRem:
    return !constant || constant->getZExtValue() > run ? std::optional(left.stride) : std::nullopt;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr: {
    if (!constant) return 0;
    if (instruction.isShift() && constant->getZExtValue() >= std::min(bitsOf(&instruction), 63U)) return {};
    int64_t divisor =
        instruction.isShift() ? int64_t{1} << constant->getZExtValue() : constant->getSExtValue();
    if (divisor <= 0) return {};
    if (left.stride % divisor == 0) return left.stride / divisor;
    return static_cast<uint64_t>(divisor) > run ? std::optional<int64_t>(0) : std::nullopt;
  }
  default: return {};
  }
}

Shape selected(const SelectInst& select, ShapeLookup shapeOf) {
  Shape onTrue = shapeOf(select.getTrueValue());
  Shape onFalse = shapeOf(select.getFalseValue());
  bool isUniform = shapeOf(select.getCondition()).isUniform();
  if (onTrue.kind > Shape::Affine || onFalse.kind > Shape::Affine) return Shape::varying();
  if (onTrue.isAffine() && onFalse.isAffine() && isUniform) return meet(onTrue, onFalse);
  if (!isUniform && !isGuard(select.getCondition(), shapeOf)) return Shape::varying();
  Shape result = onTrue.isUniform() ? onFalse : onFalse.isUniform() ? onTrue : meet(onTrue, onFalse);
  if (!result.isAffine()) return Shape::varying();
  result.guessed = true;
  return result;
}

bool isGuard(const Value* condition, ShapeLookup shapeOf, unsigned depth) {
  if (shapeOf(condition).isUniform()) return true;
  if (depth == 8) return false;
  const Value* left = nullptr;
  const Value* right = nullptr;
  if (match(condition, m_Not(m_Value(left)))) return isGuard(left, shapeOf, depth + 1);
  if (match(condition, m_LogicalOp(m_Value(left), m_Value(right))))
    return isGuard(left, shapeOf, depth + 1) && isGuard(right, shapeOf, depth + 1);
  const auto* comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison || !comparison->getOperand(0)->getType()->isIntegerTy()) return false;
  Shape first = shapeOf(comparison->getOperand(0));
  Shape second = shapeOf(comparison->getOperand(1));
  return first.kind <= Shape::Affine && second.kind <= Shape::Affine && first.stride != second.stride;
}

} // namespace

Shape meet(Shape first, Shape second) {
  if (first.kind == Shape::Unknown) return second;
  if (second.kind == Shape::Unknown) return first;
  if (first.kind != second.kind || first.stride != second.stride) return Shape::varying();
  return {first.kind, first.stride, first.signedExact && second.signedExact,
          first.unsignedExact && second.unsignedExact, first.guessed || second.guessed};
}

bool isLinear(const Instruction& instruction, ShapeLookup shapeOf) {
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
  case Instruction::Trunc:
  case Instruction::Freeze:
  case Instruction::GetElementPtr:
  case Instruction::AddrSpaceCast: return true;
  case Instruction::Or: return cast<PossiblyDisjointInst>(instruction).isDisjoint();
  case Instruction::Xor: return match(instruction.getOperand(1), m_AllOnes());
  case Instruction::PtrToInt:
  case Instruction::IntToPtr: return bitsOf(&instruction) == bitsOf(instruction.getOperand(0));
  case Instruction::SExt: return shapeOf(instruction.getOperand(0)).signedExact;
  case Instruction::ZExt: {
    Shape operand = shapeOf(instruction.getOperand(0));
    return operand.unsignedExact || (operand.signedExact && instruction.hasNonNeg());
  }
  default: return false;
  }
}

bool readsSigned(const Instruction& instruction) {
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) return extreme->isSigned();
  if (const auto* saturating = dyn_cast<SaturatingInst>(&instruction)) return saturating->isSigned();
  return is_contained<unsigned>({Instruction::SExt, Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                                instruction.getOpcode());
}

Shape transfer(const Instruction& instruction, ShapeLookup shapeOf) {
  Shape::Kind worst = Shape::Uniform;
  for (const Value* operand : instruction.operands()) worst = std::max(worst, shapeOf(operand).kind);
  if (worst == Shape::Uniform) return Shape::uniform();
  if (!canBeAffine(instruction.getType())) return Shape::varying();
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) return selected(*select, shapeOf);
  if (isa<SExtInst, ZExtInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(1))
    return isGuard(instruction.getOperand(0), shapeOf)
               ? Shape{Shape::Affine, 0, true, isa<ZExtInst>(instruction), true}
               : Shape::varying();
  if (worst == Shape::Varying) return Shape::varying();
  if (worst == Shape::Strided) {
    bool staysLinear = isa<SExtInst, ZExtInst>(instruction) || isLinear(instruction, shapeOf);
    return staysLinear ? Shape{Shape::Strided} : Shape::varying();
  }

  if (isLinear(instruction, shapeOf)) {
    Shape result = linear(instruction, shapeOf);
    return result.isAffine() ? settle(instruction, result) : result;
  }
  std::optional<int64_t> stride = guessedStride(instruction, shapeOf);
  if (!stride) return Shape::varying();
  bool isSigned = readsSigned(instruction);
  return settle(instruction,
                {Shape::Affine, *stride, isSigned || isa<ZExtInst>(instruction), !isSigned, true});
}

bool isGuard(const Value* condition, ShapeLookup shapeOf) { return isGuard(condition, shapeOf, 0); }

} // namespace weft::compiler
