#include "compiler/passes/count/insert_counters.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/components.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Each test is several instructions, so past this many a build would take too long.
constexpr size_t mostDenormalTests = 1500;

Place lineOf(const Instruction& instruction) { return weft::lineOf(placeOf(instruction.getDebugLoc())); }

bool isMultiplyAdd(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::fma, Intrinsic::fmuladd}, call->getIntrinsicID());
}

bool suffersFromDenormals(const Instruction& instruction) {
  Type* type = instruction.getType()->getScalarType();
  return (type->isFloatTy() || type->isDoubleTy()) &&
         (is_contained({Instruction::FMul, Instruction::FDiv}, instruction.getOpcode()) ||
          isMultiplyAdd(instruction) || calleeName(instruction).starts_with("llvm.sqrt"));
}

void addArithmetic(const Instruction& instruction, const ShapeAnalysis& shapes, image::Counter& block) {
  if (!isa<BinaryOperator, IntrinsicInst>(instruction)) return;
  Type* type = instruction.getType()->getScalarType();
  unsigned count = componentCount(instruction.getType()) * (isMultiplyAdd(instruction) ? 2 : 1);
  if (type->isFloatingPointTy() && !shapes(&instruction).isUniform())
    block.operations[type->isDoubleTy() ? image::DoubleArithmetic : image::FloatArithmetic] += count;
  else if (type->isIntegerTy() && !type->isIntegerTy(1) && shapes(&instruction).kind == Shape::Varying)
    block.operations[image::IntegerArithmetic] += count;
}

/// Neighbours in a stencil load the same data, so of the loads from one buffer only the widest counts.
void addTraffic(const BasicBlock& code, const ShapeAnalysis& shapes, image::Counter& block) {
  DenseMap<std::pair<const Value*, unsigned>, uint32_t> widest;
  for (const Instruction& access : code) {
    if (!isa<LoadInst, StoreInst>(access) ||
        !is_contained({GlobalSpace, ConstantSpace}, getLoadStoreAddressSpace(&access)))
      continue;
    const Value* address = getLoadStorePointerOperand(&access);
    bool isShared = shapes(address).isUniform();
    uint32_t size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    if (isa<StoreInst>(access) && !isShared)
      block.storedBytes += size;
    else if (uint32_t& known = widest[{getUnderlyingObject(address, 0), isShared}]; size > known)
      (isShared ? block.sharedBytes : block.loadedBytes) += size - std::exchange(known, size);
  }
}

void describeLoop(const Loop& loop, image::Counter& header) {
  header.loop = placeOf(loop.getStartLoc());
  // Both copies of a loop that loads tiles have the tag, but only in the unrolled one have loads merged.
  unsigned tile = getIntLoopAttribute(&loop, tiledLoopTag);
  header.isRemainder = tile != 0 && none_of(*loop.getHeader(), [](const Instruction& instruction) {
                         return isa<LoadInst>(instruction) && instruction.getType()->isVectorTy();
                       });
  header.iterations = tile == 0 || header.isRemainder ? 1 : tile;
}

Value* anyIsDenormal(IRBuilder<>& builder, ArrayRef<Value*> values) {
  Value* any = builder.getFalse();
  for (Value* value : values)
    for (unsigned index = 0; index < componentCount(value->getType()); ++index) {
      Value* number = value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
      IntegerType* type = builder.getIntNTy(number->getType()->getPrimitiveSizeInBits());
      APInt leastNormal =
          APFloat::getSmallestNormalized(number->getType()->getFltSemantics()).bitcastToAPInt();
      Value* size = builder.CreateAnd(builder.CreateBitCast(number, type),
                                      APInt::getSignedMaxValue(type->getBitWidth()));
      any = builder.CreateOr(builder.CreateICmpULT(builder.CreateSub(size, ConstantInt::get(type, 1)),
                                                   builder.getInt(leastNormal - 1)),
                             any);
    }
  return builder.CreateFreeze(any);
}

class Planner {
public:
  Planner(std::vector<image::Counter>& counters, Optimiser& optimiser)
      : counters(counters), optimiser(optimiser) {}

  /// `caller` is as `Counter::parent`.
  void plan(Function& function, const Scope& scope, uint32_t caller) {
    if (!planned.insert(&function).second) return;
    const ShapeAnalysis& shapes = optimiser.shapes(function, scope);
    DenseMap<const BasicBlock*, uint32_t> numbers;
    for (const ControlPlan::Step& step : shapes.control().steps()) {
      if (!step.block) continue;
      image::Counter counter = describeBlock(step, shapes, numbers);
      if (step.block->isEntryBlock()) counter.parent = caller;
      uint32_t number = numbers[step.block] = add(std::move(counter), *step.block->getTerminator(), {});
      planTests(*step.block, shapes);
      for (Instruction& call : *step.block)
        if (Function* routine = calledRoutine(call))
          plan(*routine, optimiser.scopeOfCall(cast<CallInst>(call), shapes), number);
    }
  }

  void insert(GlobalVariable& table) {
    Module& module = *table.getParent();
    IRBuilder<> builder(module.getContext());
    auto* count = cast<Function>(
        module.getOrInsertFunction(primitive::count, FunctionType::get(builder.getVoidTy(), true))
            .getCallee());
    count->setOnlyAccessesInaccessibleMemory();
    count->setDoesNotThrow();
    for (auto [index, site, counter] : enumerate(sites, counters)) {
      builder.SetInsertPoint(site.before);
      Value* subject = counter.kind == image::Counter::Kind::Block   ? builder.getFalse()
                       : counter.kind == image::Counter::Kind::Guess ? site.values.front()
                                                                     : anyIsDenormal(builder, site.values);
      builder.CreateCall(
          count,
          {builder.CreateConstGEP1_64(builder.getInt64Ty(), &table, index * abi::CountWords), subject});
    }
  }

private:
  struct Site {
    Instruction* before;
    /// The address that is guessed at, or the numbers that may be denormal.
    SmallVector<Value*> values;
  };

  uint32_t add(image::Counter counter, Instruction& before, ArrayRef<Value*> values) {
    counters.push_back(std::move(counter));
    sites.push_back({&before, to_vector(values)});
    return counters.size();
  }

  static image::Counter describeBlock(const ControlPlan::Step& step, const ShapeAnalysis& shapes,
                                      const DenseMap<const BasicBlock*, uint32_t>& numbers) {
    image::Counter block;
    const Loop* loop = shapes.loops().getLoopFor(step.block);
    const BasicBlock* parent = shapes.control().steps()[step.anchor].block;
    if (loop && loop->getHeader() == step.block) {
      describeLoop(*loop, block);
      parent = loop->getLoopPreheader();
      if (shapes.control().diverges(loop)) block.fork = image::Counter::Fork::Loop;
      block.place = block.loop;
    } else if (!step.keepsLanes && parent) {
      // A loop's own exit test leaves lanes idle in the rest of its body.
      bool isExit = loop && loop->contains(parent) && loop->isLoopExiting(parent);
      block.fork = isExit ? image::Counter::Fork::Loop : image::Counter::Fork::Branch;
      block.place = isExit ? placeOf(loop->getStartLoc()) : placeOf(*parent->getTerminator());
    }
    block.parent = numbers.lookup(parent);
    std::map<Place, uint32_t> lines;
    for (const Instruction& instruction : *step.block) {
      if (!isa<PHINode>(instruction)) ++lines[lineOf(instruction)];
      addArithmetic(instruction, shapes, block);
    }
    addTraffic(*step.block, shapes, block);
    for (const auto& [place, instructions] : lines)
      if (place.line) block.lines.push_back({place, instructions});
    return block;
  }

  void planTests(BasicBlock& block, const ShapeAnalysis& shapes) {
    struct Numbers {
      SmallSetVector<Value*, 8> values;
      uint32_t operations = 0;
    };
    std::map<Place, Numbers> lines;
    for (Instruction& instruction : block) {
      if (isa<LoadInst, StoreInst>(instruction))
        if (Access access = classifyAccess(instruction, shapes); access.guessed)
          add({image::Counter::Kind::Guess, placeOf(instruction)}, instruction,
              getLoadStorePointerOperand(&instruction));
      if (!suffersFromDenormals(instruction) || denormalTests >= mostDenormalTests) continue;
      Numbers& numbers = lines[lineOf(instruction)];
      ++numbers.operations;
      denormalTests += numbers.values.insert(&instruction) * componentCount(instruction.getType());
      for (Value* operand : instruction.operands())
        if (!isa<Constant>(operand) && operand->getType() == instruction.getType())
          denormalTests += numbers.values.insert(operand) * componentCount(operand->getType());
    }
    for (const auto& [place, numbers] : lines)
      add({image::Counter::Kind::Denormals, place, {numbers.operations}}, *block.getTerminator(),
          numbers.values.getArrayRef());
  }

  std::vector<image::Counter>& counters;
  Optimiser& optimiser;
  std::vector<Site> sites;
  DenseSet<const Function*> planned;
  size_t denormalTests = 0;
};

} // namespace

void insertCounters(Kernel& kernel, Lowering& lowering) {
  Planner planner(kernel.code.counters, lowering.optimiser);
  for (const Region& region : kernel.regions) {
    size_t first = kernel.code.counters.size();
    // A region that must stay scalar has not been analysed yet.
    if (!region.schedule.maskedWidth) normalise(*region.function, lowering.optimiser);
    planner.plan(*region.function, {kernel.schedule.dimension}, 0);
    if (region.jammed) planner.plan(*region.jammed, {kernel.schedule.dimension, true}, 0);
    for (image::Counter& counter : drop_begin(kernel.code.counters, first))
      counter.leastLanes = region.schedule.maskedWidth;
  }
  auto* type = ArrayType::get(Type::getInt64Ty(lowering.module.getContext()),
                              kernel.code.counters.size() * abi::CountWords);
  auto* table = new GlobalVariable(lowering.module, type, false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(type), abi::countersPrefix + kernel.info.name);
  planner.insert(*table);
}

} // namespace weft::compiler
