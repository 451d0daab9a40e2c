#include "compiler/analysis/row_walks.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/item_function.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr size_t largestBody = 200;

const SCEV* addressOf(Instruction& access, ScalarEvolution& evolution) {
  return evolution.getSCEV(getLoadStorePointerOperand(&access));
}

/// Whether another iteration may touch what this one stores, through the same pointer.
bool mayCarryThroughMemory(StoreInst& store, ScalarEvolution& evolution) {
  const SCEV* address = addressOf(store, evolution);
  return any_of(*store.getParent(), [&](Instruction& other) {
    if (!isa<LoadInst, StoreInst>(other)) return false;
    const SCEV* second = addressOf(other, evolution);
    return second != address && evolution.getPointerBase(second) == evolution.getPointerBase(address);
  });
}

bool isFreeReduction(PHINode& phi, Loop& loop) {
  RecurrenceDescriptor reduction;
  return RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction) && !reduction.hasExactFPMath();
}

bool isCounterOrReduction(PHINode& phi, Loop& loop, ScalarEvolution& evolution) {
  return (evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi))) ||
         isFreeReduction(phi, loop);
}

/// Private arrays are interleaved across lanes, and so are contiguous when there is one.
bool isContiguousInScalarCode(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const auto* address = dyn_cast<SCEVAddRecExpr>(addressOf(access, evolution));
  const SCEV* lanes = evolution.getSCEV(paramOf(*access.getFunction(), Param::LaneCount));
  const SCEV* size = evolution.getElementSize(&access);
  return address && address->getLoop() == &loop &&
         is_contained({size, evolution.getMulExpr(size, lanes)}, address->getStepRecurrence(evolution));
}

bool widensAcrossIterations(Instruction& instruction, Loop& loop, ScalarEvolution& evolution) {
  if (instruction.getType()->isVectorTy() || instruction.isVolatile() || instruction.isAtomic()) return false;
  if (auto* phi = dyn_cast<PHINode>(&instruction)) return isCounterOrReduction(*phi, loop, evolution);
  if (auto* call = dyn_cast<CallInst>(&instruction)) return isTriviallyVectorizable(call->getIntrinsicID());
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return isContiguousInScalarCode(*store, loop, evolution) && !mayCarryThroughMemory(*store, evolution);
  if (isa<LoadInst>(instruction))
    return isContiguousInScalarCode(instruction, loop, evolution) ||
           evolution.isLoopInvariant(addressOf(instruction, evolution), &loop);
  return !instruction.isIntDivRem();
}

} // namespace

const SCEV* contiguousStart(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  const auto* address = dyn_cast<SCEVAddRecExpr>(addressOf(access, evolution));
  return address && address->getLoop() == &loop &&
                 address->getStepRecurrence(evolution) == evolution.getElementSize(&access)
             ? address->getStart()
             : nullptr;
}

const SCEV* rowStart(Instruction& access, const Loop& loop, const ShapeAnalysis& shapes,
                     ScalarEvolution& evolution) {
  if (!isa<LoadInst, StoreInst>(access) ||
      !is_contained({AccessPattern::Strided, AccessPattern::Gather}, classifyAccess(access, shapes).pattern))
    return nullptr;
  return contiguousStart(access, loop, evolution);
}

bool vectorisesAlongRow(Loop& loop, const ShapeAnalysis& shapes, ScalarEvolution& evolution) {
  BasicBlock& body = *loop.getHeader();
  return loop.getNumBlocks() == 1 && body.size() <= largestBody &&
         any_of(body, [&](Instruction& access) { return rowStart(access, loop, shapes, evolution); }) &&
         !isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)) &&
         all_of(body, [&](Instruction& step) { return widensAcrossIterations(step, loop, evolution); });
}

bool suitsLlvmVectoriser(Loop& loop, ScalarEvolution& evolution) {
  BasicBlock& header = *loop.getHeader();
  if (loop.getNumBlocks() == 1 &&
      all_of(header, [&](Instruction& step) { return widensAcrossIterations(step, loop, evolution); }))
    return true;
  return any_of(header.phis(), [&](PHINode& phi) { return isFreeReduction(phi, loop); }) &&
         all_of(header.phis(), [&](PHINode& phi) { return isCounterOrReduction(phi, loop, evolution); }) &&
         none_of(loop.blocks(), [](BasicBlock* block) { return any_of(*block, isImportedMath); });
}

bool isBoundByScatteredAccesses(Loop& loop, ScalarEvolution& evolution) {
  // About what gathering one value costs.
  constexpr unsigned operationsPerAccess = 12;
  // Pairs and pixels take few shuffles.
  constexpr uint64_t widestRecordBytes = 8;
  PredicatedScalarEvolution guessing(evolution, loop);
  auto isScattered = [&](Instruction& access) {
    if (evolution.isLoopInvariant(addressOf(access, evolution), &loop)) return false;
    const SCEVAddRecExpr* walk = guessing.getAsAddRec(getLoadStorePointerOperand(&access));
    const auto* step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
    return !step || step->getAPInt().abs().ugt(widestRecordBytes);
  };
  unsigned scattered = 0;
  unsigned operations = 0;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block) {
      scattered += isa<LoadInst, StoreInst>(instruction) && isScattered(instruction);
      operations += isa<BinaryOperator, CallInst>(instruction);
    }
  return scattered * operationsPerAccess > operations;
}

bool walksOwnLine(Instruction& access, const Loop& loop, const ShapeAnalysis& shapes,
                  ScalarEvolution& evolution) {
  constexpr uint64_t largestRecord = 128;
  if (!isa<LoadInst, StoreInst>(access) || classifyAccess(access, shapes).pattern < AccessPattern::Strided)
    return false;
  const auto* address = dyn_cast<SCEVAddRecExpr>(addressOf(access, evolution));
  const auto* step = address && address->getLoop() == &loop
                         ? dyn_cast<SCEVConstant>(address->getStepRecurrence(evolution))
                         : nullptr;
  return step && step->getAPInt().abs().ule(largestRecord);
}

} // namespace weft::compiler
