#include "compiler/passes/vectorise/lane_values.h"

#include "compiler/passes/vectorise/widen_operation.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {

Lanes LaneValues::get(Value* value) const {
  return isa<Instruction, Argument>(value) ? known.at(value) : Lanes{value};
}

Value* LaneValues::inLane(Value* value, unsigned lane) {
  Shape shape = shapes(value);
  Value* base = get(value).base;
  if (shape.isUniform()) return base;
  Value* offset = builder.getInt64(shape.stride * lane);
  if (value->getType()->isPointerTy()) return lane ? builder.CreatePtrAdd(base, offset) : base;
  return builder.CreateTrunc(lane ? builder.CreateAdd(base, offset) : base, value->getType());
}

Value* LaneValues::wide(Value* value) {
  Shape shape = shapes(value);
  if (shape.needsVector()) return get(value).wide;
  if (shape.isUniform()) return builder.splat(scalar(value));
  if (value->getType()->isPointerTy())
    return builder.CreatePtrAdd(scalar(value), builder.steps(builder.getInt64Ty(), shape.stride));
  return builder.CreateAdd(builder.splat(scalar(value)), builder.steps(value->getType(), shape.stride));
}

void LaneValues::Rematerialise::refresh(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  // Each access of a long chain would otherwise repeat all that comes before it.
  constexpr unsigned mostRepeated = 24;
  if (!instruction || isa<PHINode>(value) || originals.size() == mostRepeated) return;
  bool isScalarTested =
      values.shapes(value).guessed || (value->getType()->isIntegerTy(1) &&
                                       !values.shapes(value).isUniform() && isGuard(value, values.shapes));
  if (!isScalarTested || !originals.try_emplace(value, values.known[value].wide).second) return;
  for (Value* operand : instruction->operands()) refresh(operand);
  values.known[value].wide = widenOperation(*instruction, mask, values.shapes, values, values.builder);
}

LaneValues::Rematerialise::~Rematerialise() {
  for (auto [value, original] : originals) values.known[value].wide = original;
}

Instruction* LaneValues::copy(const Instruction& instruction, ArrayRef<Value*> operands) {
  Instruction* clone = instruction.clone();
  for (auto [index, operand] : enumerate(operands)) clone->setOperand(index, operand);
  return builder.Insert(clone);
}

Value* LaneValues::serialise(Instruction& instruction, Value* mask) {
  auto operands = to_vector(map_range(instruction.operands(), [&](Value* value) { return operand(value); }));
  Type* result = instruction.use_empty() ? builder.getVoidTy() : instruction.getType();
  return builder.forEachLane(mask, operands, result,
                             [&](ArrayRef<Value*> values) { return copy(instruction, values); });
}

void LaneValues::emit(Instruction& instruction, Value* mask) {
  Shape shape = shapes(&instruction);
  Lanes lanes;
  if (shape.isUniform() &&
      all_of(instruction.operands(), [&](Value* value) { return shapes(value).isUniform(); })) {
    lanes.base =
        copy(instruction,
             to_vector(map_range(instruction.operands(), [&](Value* value) { return scalar(value); })));
  } else if (shape.isUniform()) {
    // The strides cancel.
    lanes.base = linear(instruction).base;
    if (instruction.getType()->isIntegerTy())
      lanes.base = builder.CreateTrunc(lanes.base, instruction.getType());
  } else if (auto* select = dyn_cast<SelectInst>(&instruction); select && shape.isAffine()) {
    lanes = selected(*select);
  } else if (shape.isAffine() && instruction.getOperand(0)->getType()->isIntegerTy(1)) {
    Agreement flag = agreement(instruction.getOperand(0), false);
    lanes = {builder.CreateIntCast(flag.value, builder.getInt64Ty(), isa<SExtInst>(instruction)), flag.holds};
  } else if (shape.isAffine()) {
    lanes = isLinear(instruction, shapes) ? linear(instruction) : monotonic(instruction);
  }
  if (shape.guessed && !lanes.holds) lanes.holds = builder.getTrue();
  if (shape.needsVector()) lanes.wide = widenOperation(instruction, mask, shapes, *this, builder);
  known[&instruction] = lanes;
}

Lanes LaneValues::linear(Instruction& instruction) {
  // No flags carry over: the first lane may be idle, and may have overflowed or left its buffer.
  Shape shape = shapes(&instruction);
  bool zeroExtends = shape.unsignedExact && !shape.signedExact;
  Lanes lanes;
  SmallVector<Value*> bases;
  for (Value* operand : instruction.operands()) {
    Lanes source = get(operand);
    lanes.holds = builder.both(lanes.holds, source.holds);
    bool extends = operand->getType()->isIntegerTy() && !isa<GetElementPtrInst>(instruction);
    bases.push_back(extends ? builder.CreateIntCast(source.base, builder.getInt64Ty(), !zeroExtends)
                            : source.base);
  }
  switch (instruction.getOpcode()) {
  case Instruction::Trunc:
  case Instruction::SExt:
  case Instruction::ZExt: lanes.base = bases[0]; break;
  case Instruction::Freeze: lanes.base = builder.CreateFreeze(bases[0]); break;
  case Instruction::Or: lanes.base = builder.CreateAdd(bases[0], bases[1]); break;
  case Instruction::GetElementPtr:
    lanes.base = builder.CreateGEP(cast<GetElementPtrInst>(instruction).getSourceElementType(), bases[0],
                                   ArrayRef(bases).drop_front());
    break;
  default:
    lanes.base =
        isa<CastInst>(instruction)
            ? builder.CreateCast(cast<CastInst>(instruction).getOpcode(), bases[0], instruction.getType())
            : builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), bases[0], bases[1]);
  }
  return lanes;
}

Value* LaneValues::staysInRange(Value* value, bool isSigned) {
  int64_t span = shapes(value).stride * (builder.width() - 1);
  if (span == 0) return nullptr;
  unsigned bits = value->getType()->getIntegerBitWidth();
  if (!isIntN(bits, span)) return builder.getFalse();
  Value* first = scalar(value);
  Value* last = inLane(value, builder.width() - 1);
  if (span < 0) std::swap(first, last);
  return isSigned ? builder.CreateICmpSLT(first, last) : builder.CreateICmpULT(first, last);
}

Lanes LaneValues::monotonic(Instruction& instruction) {
  bool isSigned = readsSigned(instruction);
  Lanes lanes;
  for (Value* operand : instruction.operands()) {
    lanes.holds = builder.both(lanes.holds, get(operand).holds);
    if (instruction.getOpcode() == Instruction::Xor) {
      // Neither operand may reach into the bits that count the lanes.
      lanes.holds = builder.both(
          lanes.holds, builder.CreateIsNull(builder.CreateAnd(scalar(operand), builder.width() - 1)));
    } else if (shapes(operand).isAffine()) {
      if (!isa<CastInst>(instruction))
        lanes.holds = builder.both(lanes.holds, staysInRange(operand, isSigned));
    } else if (instruction.getOpcode() == Instruction::And && !isa<Constant>(operand)) {
      Value* bits = scalar(operand);
      Value* above = builder.CreateAdd(bits, ConstantInt::get(bits->getType(), 1));
      lanes.holds = builder.both(lanes.holds, builder.CreateIsNull(builder.CreateAnd(bits, above)));
    }
  }
  auto evaluate = [&](unsigned lane) {
    auto operands =
        to_vector(map_range(instruction.operands(), [&](Value* value) { return inLane(value, lane); }));
    Instruction* result = copy(instruction, operands);
    result->dropPoisonGeneratingAnnotations();
    result->dropUBImplyingAttrsAndMetadata();
    return builder.CreateIntCast(result, builder.getInt64Ty(), isSigned);
  };
  unsigned last = builder.width() - 1;
  lanes.base = evaluate(0);
  Value* span = builder.CreateSub(evaluate(last), lanes.base);
  lanes.holds = builder.both(
      lanes.holds, builder.CreateICmpEQ(span, builder.getInt64(shapes(&instruction).stride * last)));
  return lanes;
}

Lanes LaneValues::selected(SelectInst& select) {
  Agreement choice = agreement(select.getCondition(), false);
  auto arm = [&](Value* value) {
    if (!shapes(value).isAffine()) return Lanes{nullptr, builder.getFalse()};
    Lanes lanes = get(value);
    return Lanes{lanes.base, lanes.holds ? lanes.holds : builder.getTrue()};
  };
  Lanes onTrue = arm(select.getTrueValue());
  Lanes onFalse = arm(select.getFalseValue());
  Lanes lanes;
  lanes.base = onTrue.base && onFalse.base ? builder.CreateSelect(choice.value, onTrue.base, onFalse.base)
               : onTrue.base               ? onTrue.base
                                           : onFalse.base;
  if (shapes(&select).guessed)
    lanes.holds = builder.both(choice.holds, builder.CreateSelect(choice.value, onTrue.holds, onFalse.holds));
  return lanes;
}

Agreement LaneValues::compared(ICmpInst& comparison, bool allActive) {
  Value* left = comparison.getOperand(0);
  Value* right = comparison.getOperand(1);
  bool isSigned = comparison.isSigned() || (comparison.isEquality() && !shapes(left).unsignedExact);
  Value* holds = nullptr;
  for (Value* side : {left, right}) {
    Shape shape = shapes(side);
    holds = builder.both(holds, get(side).holds);
    bool isExact = !side->getType()->isIntegerTy(64) && (isSigned ? shape.signedExact : shape.unsignedExact);
    if (!allActive || !isExact) holds = builder.both(holds, staysInRange(side, isSigned));
  }
  // Two lines that are in the same order at both ends do not cross between them.
  auto sameAtBothEnds = [&](CmpInst::Predicate predicate) {
    unsigned last = builder.width() - 1;
    Value* first = builder.CreateICmp(predicate, scalar(left), scalar(right));
    return builder.CreateICmpEQ(first,
                                builder.CreateICmp(predicate, inLane(left, last), inLane(right, last)));
  };
  if (comparison.isEquality()) {
    holds = builder.both(holds, sameAtBothEnds(isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT));
    holds = builder.both(holds, sameAtBothEnds(isSigned ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT));
  } else {
    holds = builder.both(holds, sameAtBothEnds(comparison.getPredicate()));
  }
  return {builder.CreateICmp(comparison.getPredicate(), scalar(left), scalar(right)), holds};
}

Agreement LaneValues::agreement(Value* condition, bool allActive) {
  if (shapes(condition).isUniform()) return {scalar(condition), nullptr};
  if (auto* comparison = dyn_cast<ICmpInst>(condition)) return compared(*comparison, allActive);
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(condition, m_Not(m_Value(left)))) {
    Agreement inner = agreement(left, allActive);
    return {builder.CreateNot(inner.value), inner.holds};
  }
  bool isAnd = match(condition, m_LogicalAnd(m_Value(left), m_Value(right)));
  if (!isAnd) match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
  Agreement first = agreement(left, allActive);
  Agreement second = agreement(right, allActive);
  // Where the first operand decides, the second may disagree, or be poison.
  Value* decides = isAnd ? builder.CreateNot(first.value) : first.value;
  Value* rest = second.holds ? builder.CreateLogicalOr(decides, second.holds) : nullptr;
  return {builder.CreateSelect(decides, first.value, second.value), builder.both(first.holds, rest)};
}

} // namespace weft::compiler
