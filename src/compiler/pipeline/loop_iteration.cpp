#include "compiler/pipeline/loop_iteration.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// `inputOf` gives the copy's form of a value from outside the loop.
Value* counterAt(const Counter& counter, const Loop& loop, Value* iteration, IRBuilder<>& builder,
                 function_ref<Value*(Value*)> inputOf) {
  auto [phi, step] = counter;
  const DataLayout& layout = phi->getDataLayout();
  Value* first = phi->getIncomingValueForBlock(loop.getLoopPredecessor());
  Type* wide = builder.getInt64Ty();
  if (auto* address = dyn_cast<GetElementPtrInst>(step)) {
    APInt bytes(64, 0);
    address->accumulateConstantOffset(layout, bytes);
    return builder.CreatePtrAdd(inputOf(first), builder.CreateMul(iteration, builder.getInt(bytes)));
  }
  Value* amount = step->getOperand(step->getOperand(0) == phi);
  if (step->isShift()) {
    unsigned bits = phi->getType()->getIntegerBitWidth();
    Value* count = builder.CreateBinaryIntrinsic(Intrinsic::umin, iteration, builder.getInt64(bits));
    Value* distance =
        builder.CreateMul(count, builder.getInt64(cast<ConstantInt>(amount)->getLimitedValue(bits)));
    Value* shifted = builder.CreateBinOp(cast<BinaryOperator>(step)->getOpcode(), inputOf(first),
                                         builder.CreateTrunc(distance, phi->getType()));
    return builder.CreateSelect(builder.CreateICmpULT(distance, builder.getInt64(bits)), shifted,
                                Constant::getNullValue(phi->getType()));
  }
  // In 64 bits, so that the truncation can say what the steps promise.
  bool isSigned = step->hasNoSignedWrap();
  bool isUnsigned = step->hasNoUnsignedWrap() &&
                    (!isSigned || (isKnownNonNegative(first, layout) && isKnownNonNegative(amount, layout)));
  auto extended = [&](Value* value) {
    return builder.CreateIntCast(inputOf(value), wide, isSigned || !isUnsigned);
  };
  Value* start = extended(first);
  Value* moved = builder.CreateMul(iteration, extended(amount));
  return builder.CreateTrunc(builder.CreateBinOp(cast<BinaryOperator>(step)->getOpcode(), start, moved),
                             phi->getType(), "", isUnsigned, isSigned);
}

/// One iteration's blocks, copied to where the builder stands, which then stands at their end.
class IterationCopy {
public:
  /// `copies` has the values from outside the loop that differ in the copy.
  IterationCopy(const LoopSplit& split, IRBuilder<>& builder, Value* iteration, ValueToValueMapTy& copies)
      : split(split), loop(*split.loop), copies(copies) {
    Function* function = builder.GetInsertBlock()->getParent();
    SmallVector<Value*> counters;
    for (const Counter& counter : split.counters)
      counters.push_back(
          counterAt(counter, loop, iteration, builder, [&](Value* input) { return of(input); }));
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop.blocks())
      copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", function));
    remapInstructionsInBlocks(blocks, copies);
    for (auto [counter, value] : zip(split.counters, counters)) replace(*counter.phi, value);
    builder.CreateBr(cast<BasicBlock>(of(loop.getHeader())));
    auto* latch = cast<BasicBlock>(of(loop.getLoopLatch()));
    latch->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(latch);
  }

  Value* of(Value* original) const {
    Value* copy = copies.lookup(original);
    return copy ? copy : original;
  }

  void replace(Instruction& original, Value* value) {
    auto* copy = cast<Instruction>(of(&original));
    copy->replaceAllUsesWith(value);
    copy->eraseFromParent();
    replaced.insert(&original);
  }

  /// Takes out the copies of some instructions. A branch among them goes straight to its join.
  void drop(function_ref<bool(const Instruction&)> isDropped) {
    for (BasicBlock* block : loop.blocks())
      for (Instruction& original : *block) {
        if (replaced.contains(&original) || !isDropped(original)) continue;
        if (!original.isTerminator()) {
          replace(original, PoisonValue::get(original.getType()));
        } else if (BasicBlock* join = split.joins.lookup(block)) {
          auto* copy = cast<Instruction>(of(&original));
          BranchInst::Create(cast<BasicBlock>(of(join)), copy->getIterator());
          copy->eraseFromParent();
        }
      }
  }

private:
  const LoopSplit& split;
  const Loop& loop;
  ValueToValueMapTy& copies;
  InstructionSet replaced;
};

Type* storedType(Type* type) {
  return type->isIntOrIntVectorTy(1) ? Type::getInt8Ty(type->getContext()) : type->getScalarType();
}

Value* cellOf(IRBuilder<>& builder, Value* buffer, unsigned column, Type* type, Value* place) {
  return builder.CreateInBoundsGEP(
      type, builder.CreateInBoundsPtrAdd(buffer, builder.getInt64(uint64_t{column} * columnBytes)), place);
}

SmallVector<Value*> inputsOf(const Loop& loop) {
  SetVector<Value*, SmallVector<Value*>> inputs;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      for (Value* operand : instruction.operands())
        if (isa<Argument, Instruction>(operand) && loop.isLoopInvariant(operand)) inputs.insert(operand);
  return inputs.takeVector();
}

} // namespace

unsigned passedColumns(const LoopSplit& split) {
  unsigned count = 0;
  for (Instruction* value : split.passed) count += componentCount(value->getType());
  return count;
}

FreeWork outlineFreeWork(const LoopSplit& split, Optimiser& optimiser) {
  Function& region = *split.loop->getHeader()->getParent();
  IRBuilder<> builder(region.getContext());
  FreeWork work{nullptr, inputsOf(*split.loop)};
  auto types = to_vector(region.getFunctionType()->params().take_front(indexOf(Param::FirstArgument)));
  types.push_back(builder.getPtrTy());
  for (Value* input : work.inputs) types.push_back(input->getType());
  Function* function = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                        GlobalValue::InternalLinkage, "iteration", region.getParent());
  function->addFnAttrs(AttrBuilder(region.getContext(), region.getAttributes().getFnAttrs()));
  ValueToValueMapTy copies;
  for (auto [index, input] : enumerate(work.inputs))
    copies[input] = paramOf(*function, Param::FirstArgument, index + 1);

  // Results wait in variables until the end, where all lanes store them without a mask.
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "start", function));
  auto variables = to_vector(
      map_range(split.passed, [&](Instruction* value) { return builder.CreateAlloca(value->getType()); }));
  AllocaInst* isBusy = builder.CreateAlloca(builder.getInt1Ty());
  builder.CreateStore(builder.getFalse(), isBusy);
  IterationCopy copy(split, builder, paramOf(*function, Param::GlobalId), copies);
  unsigned column = 0;
  auto pass = [&](AllocaInst* variable) {
    Value* value = builder.CreateLoad(variable->getAllocatedType(), variable);
    Type* stored = storedType(value->getType());
    for (unsigned index = 0; index < componentCount(value->getType()); ++index) {
      Value* part = value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
      builder.CreateStore(builder.CreateZExt(part, stored),
                          cellOf(builder, paramOf(*function, Param::FirstArgument), column++, stored,
                                 paramOf(*function, Param::Item)));
    }
  };
  for_each(variables, pass);
  if (!split.isAlwaysBusy && !split.busyBlocks.empty()) pass(isBusy);
  builder.CreateRetVoid();
  for (auto [value, variable] : zip(split.passed, variables)) {
    builder.SetInsertPoint(*cast<Instruction>(copy.of(value))->getInsertionPointAfterDef());
    builder.CreateStore(copy.of(value), variable);
  }
  for (BasicBlock* block : split.loop->blocks()) {
    if (!split.busyBlocks.contains(block)) continue;
    builder.SetInsertPoint(cast<BasicBlock>(copy.of(block))->getFirstInsertionPt());
    builder.CreateStore(builder.getTrue(), isBusy);
  }
  copy.drop([&](const Instruction& original) { return split.ordered.contains(&original); });
  optimiser.run(*function, "unreachableblockelim,mem2reg,instsimplify,adce");
  normalise(*function, optimiser);
  work.function = function;
  return work;
}

void emitOrderedWork(const LoopSplit& split, IRBuilder<>& builder, Value* iteration, Value* place,
                     Value* buffer, MutableArrayRef<Value*> carried) {
  ValueToValueMapTy copies;
  IterationCopy copy(split, builder, iteration, copies);
  unsigned column = 0;
  for (Instruction* value : split.passed) {
    auto* original = cast<Instruction>(copy.of(value));
    IRBuilder<> reader(original->getParent(), isa<PHINode>(original)
                                                  ? original->getParent()->getFirstInsertionPt()
                                                  : original->getIterator());
    Type* type = value->getType();
    Value* whole = PoisonValue::get(type);
    for (unsigned index = 0; index < componentCount(type); ++index) {
      Value* cell = cellOf(reader, buffer, column++, storedType(type), place);
      Value* part = reader.CreateTrunc(reader.CreateLoad(storedType(type), cell), type->getScalarType());
      whole = type->isVectorTy() ? reader.CreateInsertElement(whole, part, index) : part;
    }
    copy.replace(*value, whole);
  }
  for (auto [phi, value] : zip(split.carried, carried)) copy.replace(*phi, value);
  for (auto [phi, value] : zip(split.carried, carried))
    value = copy.of(phi->getIncomingValueForBlock(split.loop->getLoopLatch()));
  copy.drop([&](const Instruction& original) {
    return !split.ordered.contains(&original) && !split.repeated.contains(&original);
  });
}

} // namespace weft::compiler
