#include "compiler/passes/vectorise/widen_operation.h"

#include "compiler/analysis/item_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is how InstVisitor dispatches.
class Widener : public InstVisitor<Widener, Value*> {
public:
  Widener(Value* mask, const ShapeAnalysis& shapes, LaneValues& values, LaneBuilder& builder)
      : mask(mask), shapes(shapes), values(values), builder(builder) {}

  /// Most instructions mean the same on vectors.
  Value* visitInstruction(Instruction& instruction) {
    return retyped(instruction, to_vector(map_range(instruction.operands(),
                                                    [&](Value* value) { return values.wide(value); })));
  }

  Value* visitBinaryOperator(BinaryOperator& operation) {
    if (!operation.isIntDivRem() || isa<Constant>(operation.getOperand(1)))
      return visitInstruction(operation);
    Value* divisor = operation.getOperand(1);
    if (!shapes(divisor).isUniform() || divisor->getType()->isVectorTy()) return divide(operation);
    // As in the strides of reductions and sorting networks.
    Value* shared = builder.CreateFreeze(values.scalar(divisor));
    Value* isPowerOfTwo =
        builder.CreateAnd(builder.CreateIsNotNeg(shared),
                          builder.CreateICmpEQ(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, shared),
                                               ConstantInt::get(shared->getType(), 1)));
    return builder.either(
        isPowerOfTwo, [&] { return shift(operation, shared); }, [&] { return divide(operation); },
        /*isLikely=*/false);
  }

  Value* shift(BinaryOperator& division, Value* powerOfTwo) {
    Value* dividend = builder.CreateFreeze(values.wide(division.getOperand(0)));
    Value* distance =
        builder.splat(builder.CreateBinaryIntrinsic(Intrinsic::cttz, powerOfTwo, builder.getTrue()));
    Value* lowBits = builder.splat(builder.CreateSub(powerOfTwo, ConstantInt::get(powerOfTwo->getType(), 1)));
    if (division.getOpcode() == Instruction::UDiv) return builder.CreateLShr(dividend, distance);
    if (division.getOpcode() == Instruction::URem) return builder.CreateAnd(dividend, lowBits);
    // A quotient is rounded towards zero.
    Value* bias = builder.CreateAnd(
        builder.CreateAShr(dividend, powerOfTwo->getType()->getIntegerBitWidth() - 1), lowBits);
    Value* biased = builder.CreateAdd(dividend, bias);
    return division.getOpcode() == Instruction::SDiv
               ? builder.CreateAShr(biased, distance)
               : builder.CreateSub(builder.CreateAnd(biased, lowBits), bias);
  }

  Value* divide(BinaryOperator& operation) {
    Value* dividend = values.wide(operation.getOperand(0));
    Value* divisor = values.wide(operation.getOperand(1));
    unsigned bits = operation.getType()->getScalarSizeInBits();
    if (bits > 32)
      return retyped(operation,
                     {dividend, builder.blend(mask, divisor, ConstantInt::get(divisor->getType(), 1))});
    // No CPU divides vectors of integers, but a floating-point type with twice the digits does so exactly.
    bool isSigned = readsSigned(operation);
    Type* real =
        dividend->getType()->getWithNewType(bits > 16 ? builder.getDoubleTy() : builder.getFloatTy());
    auto toReal = isSigned ? Instruction::SIToFP : Instruction::UIToFP;
    Value* ratio = builder.CreateFDiv(builder.CreateCast(toReal, dividend, real),
                                      builder.CreateCast(toReal, divisor, real));
    Value* quotient =
        builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, dividend->getType());
    if (is_contained({Instruction::SDiv, Instruction::UDiv}, operation.getOpcode())) return quotient;
    return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
  }

  Value* visitICmpInst(ICmpInst& comparison) {
    // Ids are 64 bits wide but small, and compare twice as fast in 32.
    Value* left = comparison.getOperand(0);
    Value* right = comparison.getOperand(1);
    constexpr uint64_t smallLimit = std::numeric_limits<int32_t>::max();
    auto isSmall = [&](Value* side) {
      return computeConstantRange(side, false).getUnsignedMax().ult(smallLimit);
    };
    if (!left->getType()->isIntegerTy(64) || !all_of(comparison.operands(), [&](Value* side) {
          return shapes(side).isUniform() || isSmall(side);
        }))
      return visitInstruction(comparison);
    auto narrowed = [&](Value* side) -> Value* {
      Type* type = builder.getInt32Ty();
      Shape shape = shapes(side);
      if (shape.needsVector()) return builder.CreateTrunc(values.wide(side), builder.wideType(type));
      Value* first = values.scalar(side);
      if (shape.isAffine())
        return builder.CreateAdd(builder.splat(builder.CreateTrunc(first, type)),
                                 builder.steps(type, shape.stride));
      // Any value beyond the small ones compares like the nearest such value.
      Value* clamped = comparison.isSigned()
                           ? builder.CreateBinaryIntrinsic(Intrinsic::smax, first, builder.getInt64(-1))
                           : first;
      clamped = builder.CreateBinaryIntrinsic(comparison.isSigned() ? Intrinsic::smin : Intrinsic::umin,
                                              clamped, builder.getInt64(smallLimit));
      return builder.splat(builder.CreateTrunc(clamped, type));
    };
    return builder.CreateICmp(comparison.getSignedPredicate(), narrowed(left), narrowed(right));
  }

  Value* visitSelectInst(SelectInst& select) {
    Value* condition = select.getCondition();
    if (condition->getType()->isVectorTy()) return visitInstruction(select);
    Value* onTrue = values.wide(select.getTrueValue());
    Value* onFalse = values.wide(select.getFalseValue());
    if (shapes(condition).isUniform()) return builder.CreateSelect(values.scalar(condition), onTrue, onFalse);
    Value* result = builder.blend(values.wide(condition), onTrue, onFalse);
    if (auto* made = dyn_cast<SelectInst>(result)) made->copyIRFlags(&select);
    return result;
  }

  Value* visitGetElementPtrInst(GetElementPtrInst& address) {
    auto operands =
        to_vector(map_range(address.operands(), [&](Value* value) { return values.operand(value).value; }));
    Value* result =
        builder.CreateGEP(address.getSourceElementType(), operands[0], ArrayRef(operands).drop_front());
    return result->getType()->isVectorTy() ? result : builder.splat(result);
  }

  Value* visitExtractElementInst(ExtractElementInst& extract) {
    Value* source = values.wide(extract.getVectorOperand());
    unsigned count = componentCount(extract.getVectorOperandType());
    if (auto* index = dyn_cast<ConstantInt>(extract.getIndexOperand()))
      return builder.component(source, index->getLimitedValue(count - 1));
    Value* result = builder.component(source, 0);
    for (unsigned index = 1; index < count; ++index)
      result = builder.CreateSelect(isIndex(extract.getIndexOperand(), index),
                                    builder.component(source, index), result);
    return result;
  }

  Value* visitInsertElementInst(InsertElementInst& insert) {
    unsigned count = componentCount(insert.getType());
    bool isConstant = isa<ConstantInt>(insert.getOperand(2));
    SmallVector<Value*> components;
    for (unsigned index = 0; index < count; ++index) {
      // A vector that is built element by element takes one shuffle, not one for each element.
      if (Value* element = isConstant ? findScalarElement(&insert, index) : nullptr) {
        components.push_back(values.wide(element));
        continue;
      }
      components.push_back(builder.component(values.wide(insert.getOperand(0)), index));
      if (!isConstant)
        components.back() = builder.CreateSelect(isIndex(insert.getOperand(2), index),
                                                 values.wide(insert.getOperand(1)), components.back());
    }
    return builder.interleave(components);
  }

  Value* visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    auto count = static_cast<int>(componentCount(shuffle.getOperand(0)->getType()));
    auto width = static_cast<int>(builder.width());
    if (Value* element = getSplatValue(&shuffle))
      return builder.repeat(values.wide(element), componentCount(shuffle.getType()));
    SmallVector<int> picks;
    for (int lane = 0; lane < width; ++lane)
      for (int pick : shuffle.getShuffleMask())
        picks.push_back(pick < 0 ? pick : pick / count * width * count + lane * count + pick % count);
    return builder.CreateShuffleVector(values.wide(shuffle.getOperand(0)), values.wide(shuffle.getOperand(1)),
                                       picks);
  }

  Value* visitCallInst(CallInst& call) {
    Module* module = call.getModule();
    Type* result = builder.wideType(call.getType());
    SmallVector<Value*> arguments;
    if (isImportedMath(call) || isDotProduct(call)) {
      // Whatever idle lanes hold could send an imported routine down its slow path.
      for (Value* argument : call.args())
        arguments.push_back(isDotProduct(call)
                                ? values.wide(argument)
                                : builder.blend(mask, values.wide(argument), ConstantFP::get(result, 1)));
      FunctionCallee callee = module->getOrInsertFunction(
          (call.getCalledFunction()->getName() + "." + Twine(builder.width())).str(),
          FunctionType::get(result, SmallVector<Type*>(arguments.size(), result), false));
      auto* function = cast<Function>(callee.getCallee());
      function->setDoesNotAccessMemory();
      function->setDoesNotThrow();
      function->setWillReturn();
      return builder.CreateCall(callee, arguments);
    }
    for (auto [index, argument] : enumerate(call.args()))
      arguments.push_back(isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), index, nullptr)
                              ? values.scalar(argument)
                              : values.wide(argument));
    return builder.CreateIntrinsic(result, call.getIntrinsicID(), arguments,
                                   isa<FPMathOperator>(call) ? &call : nullptr);
  }

private:
  Value* retyped(Instruction& instruction, ArrayRef<Value*> operands) {
    Instruction* wide = values.copy(instruction, operands);
    wide->mutateType(builder.wideType(instruction.getType()));
    return wide;
  }

  Value* isIndex(Value* index, unsigned wanted) {
    Value* wide = values.wide(index);
    return builder.CreateICmpEQ(wide, ConstantInt::get(wide->getType(), wanted));
  }

  Value* mask;
  const ShapeAnalysis& shapes;
  LaneValues& values;
  LaneBuilder& builder;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

} // namespace

Lanes emitCrossLane(CallInst& call, Value* mask, const ShapeAnalysis& shapes, LaneValues& values,
                    LaneBuilder& builder) {
  CrossLane kind = crossLaneKind(call);
  if (kind == CrossLane::Barrier) return {};
  Value* value = call.getArgOperand(0);
  if (kind == CrossLane::Ballot)
    return {builder.CreateZExt(builder.bitsOf(builder.narrow(mask, values.wide(value))), call.getType())};
  if (shapes(value).isUniform()) return {values.scalar(value)};
  Value* source = builder.CreateFreeze(values.wide(value));
  Value* from = builder.CreateAnd(builder.CreateFreeze(values.operand(call.getArgOperand(1)).value),
                                  builder.width() - 1);
  if (shapes(&call).isUniform()) return {builder.CreateExtractElement(source, from)};
  // The back end knows this pattern as a permutation.
  Value* result = PoisonValue::get(source->getType());
  for (unsigned lane = 0; lane < builder.width(); ++lane)
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(source, builder.CreateExtractElement(from, lane)), lane);
  return {.wide = result};
}

bool hasVectorForm(const Instruction& instruction, const ShapeAnalysis& shapes) {
  if (isa<GetElementPtrInst>(instruction)) return !instruction.getType()->isVectorTy();
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return !instruction.mayReadOrWriteMemory();
  if (isImportedMath(*call) || isDotProduct(*call)) return true;
  Intrinsic::ID id = call->getIntrinsicID();
  if (!isTriviallyVectorizable(id) && !isa<WithOverflowInst>(call)) return false;
  return all_of(enumerate(call->args()), [&](auto argument) {
    return !isVectorIntrinsicWithScalarOpAtArg(id, argument.index(), nullptr) ||
           shapes(argument.value()).isUniform();
  });
}

Value* widenOperation(Instruction& instruction, Value* mask, const ShapeAnalysis& shapes, LaneValues& values,
                      LaneBuilder& builder) {
  if (!hasVectorForm(instruction, shapes)) return values.serialise(instruction, mask);
  return Widener(mask, shapes, values, builder).visit(instruction);
}

} // namespace weft::compiler
