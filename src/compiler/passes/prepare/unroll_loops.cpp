#include "compiler/passes/prepare/unroll_loops.h"

#include "compiler/analysis/row_walks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr uint64_t largestUnrolledLoop = 1500;
constexpr unsigned longestUnrolledShift = 128;
/// A larger array would be spilled anyway.
constexpr uint64_t largestPromotedArray = 512;
/// In iterations and in instructions.
constexpr unsigned longestElementLoop = 16;
constexpr unsigned largestElementLoop = 64;

bool walksElements(Instruction& instruction, const Loop& loop, ScalarEvolution& evolution) {
  if (isa<InsertElementInst, ExtractElementInst>(instruction))
    return !loop.isLoopInvariant(instruction.getOperand(instruction.getNumOperands() - 1));
  return isa<StoreInst>(instruction) && contiguousStart(instruction, loop, evolution);
}

bool indexesPrivateArray(const Loop& loop) {
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
      const auto* array = address ? dyn_cast<AllocaInst>(getUnderlyingObject(address)) : nullptr;
      if (array && !loop.hasLoopInvariantOperands(address) &&
          array->getAllocationSize(block->getDataLayout()).value_or(TypeSize::getZero()) <=
              largestPromotedArray)
        return true;
    }
  }
  return false;
}

/// Marks the loop and those in it, and returns the size that it will have.
uint64_t mark(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution, bool& found) {
  uint64_t size = 0;
  for (Loop* inner : loop) size += mark(*inner, loops, evolution, found);
  for (const BasicBlock* block : loop.blocks())
    if (loops.getLoopFor(block) == &loop) size += block->size();
  uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  if (!trips || trips * size > largestUnrolledLoop || hasUnrollTransformation(&loop) != TM_Unspecified ||
      !indexesPrivateArray(loop))
    return size;
  requestFullUnrolling(loop);
  found = true;
  return trips * size;
}

bool copiesWithinPrivateArray(const Instruction& instruction) {
  const Value* from = nullptr;
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) from = copy->getSource();
  auto* store = dyn_cast<StoreInst>(&instruction);
  if (store) from = getLoadStorePointerOperand(store->getValueOperand());
  if (!from) return false;
  const Value* array = getUnderlyingObject(store ? store->getPointerOperand() : instruction.getOperand(0));
  return isa<AllocaInst>(array) && getUnderlyingObject(from) == array;
}

/// Forbids the unrolling of loops that shift a long private array, whatever their pragma says. In hardware
/// that makes a shift register; on a CPU, far more values than registers, and minutes of compiling.
void keepLongShiftsRolled(Function& function, FunctionAnalysisManager& analyses) {
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (hasUnrollTransformation(loop) == TM_ForcedByUser &&
        any_of(loop->blocks(), [](BasicBlock* block) { return any_of(*block, copiesWithinPrivateArray); }) &&
        analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantTripCount(loop) >
            longestUnrolledShift)
      loop->setLoopAlreadyUnrolled();
}

/// Asks for full unrolling of the short loops that index private arrays, which can then live in registers.
/// Returns whether there are any.
bool markPrivateArrayLoops(Function& function, FunctionAnalysisManager& analyses) {
  if (none_of(function.getEntryBlock(), IsaPred<AllocaInst>)) return false;
  LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  bool found = false;
  for (Loop* loop : loops) mark(*loop, loops, analyses.getResult<ScalarEvolutionAnalysis>(function), found);
  return found;
}

/// Asks for the full unrolling of short loops over the elements of a vector, or over neighbouring stores,
/// for `rebuildVectors` to find. Returns whether there are any.
bool markElementLoops(Function& function, FunctionAnalysisManager& analyses) {
  bool found = false;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (loop->getNumBlocks() != 1 || loop->getHeader()->size() > largestElementLoop) continue;
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    unsigned trips = evolution.getSmallConstantTripCount(loop);
    bool isVectorLength = (isPowerOf2_32(trips) || trips == 3) && trips <= longestElementLoop;
    if (!isVectorLength || hasUnrollTransformation(loop) != TM_Unspecified ||
        none_of(*loop->getHeader(), [&](Instruction& step) { return walksElements(step, *loop, evolution); }))
      continue;
    requestFullUnrolling(*loop);
    found = true;
  }
  return found;
}

} // namespace

void requestFullUnrolling(Loop& loop) {
  LLVMContext& context = loop.getHeader()->getContext();
  loop.setLoopID(makePostTransformationMetadata(
      context, loop.getLoopID(), {},
      {MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"))}));
}

void unrollShortLoops(Function& function, Lowering& lowering) {
  // Unrolling one loop may make the count of another a constant.
  constexpr unsigned rounds = 3;
  Optimiser& optimiser = lowering.optimiser;
  keepLongShiftsRolled(function, optimiser.analyses());
  for (unsigned round = 0; round < rounds; ++round) {
    bool walksElements = markElementLoops(function, optimiser.analyses());
    if (!markPrivateArrayLoops(function, optimiser.analyses()) && !walksElements && round > 0) break;
    optimiser.run(function, "loop(loop-unroll-full),sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg");
  }
}

} // namespace weft::compiler
