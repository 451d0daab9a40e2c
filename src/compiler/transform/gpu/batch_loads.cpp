#include "compiler/transform/gpu/batch_loads.h"

#include "compiler/address_space.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// What a batch of turns may take: bytes of registers for loaded values, and operations on scalars.
constexpr uint64_t batchBytes = 128;
constexpr uint64_t batchOperations = 400;
constexpr uint64_t mostTurns = 16;
/// LLVM unrolls the loops that are shorter than this completely.
constexpr unsigned shortestCountedLoop = 64;

/// Zero for anything but a plain load from global memory.
uint64_t bytesLoaded(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load || !load->isSimple() || load->getPointerAddressSpace() != GlobalSpace) return 0;
  return std::max<uint64_t>(load->getDataLayout().getTypeStoreSize(load->getType()), 4);
}

bool onlyReads(const Loop& loop) {
  return loop.isInnermost() && loop.getLoopLatch() && loop.getExitingBlock() == loop.getLoopLatch() &&
         all_of(loop.blocks(), [](const BasicBlock* block) {
           return all_of(*block, [](const Instruction& instruction) {
             const auto* call = dyn_cast<CallBase>(&instruction);
             return isa<AssumeInst>(instruction) ||
                    (!instruction.mayWriteToMemory() && !(call && call->isConvergent()));
           });
         });
}

uint64_t turnsInBatch(const Loop& loop) {
  uint64_t bytes = 0;
  uint64_t operations = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      bytes += bytesLoaded(instruction);
      if (isa<PHINode, ShuffleVectorInst, InsertElementInst, ExtractElementInst>(instruction)) continue;
      const auto* vector = dyn_cast<FixedVectorType>(instruction.getType());
      operations += vector ? vector->getNumElements() : 1;
    }
  return bytes ? bit_floor(std::min({batchBytes / bytes, batchOperations / operations, mostTurns})) : 0;
}

/// The turns that fill no batch stay a loop that LLVM may unroll as it likes.
void requestUnrolling(Loop& loop, unsigned turns) {
  LLVMContext& context = loop.getHeader()->getContext();
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", turns);
  MDNode* remainder = MDNode::get(context, {MDString::get(context, "llvm.loop.unroll.followup_remainder"),
                                            MDNode::get(context, MDString::get(context, "weft.remainder"))});
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, {remainder}));
}

/// Makes `value` available at the end of the loop's header, if it takes only arithmetic.
bool computeInHeader(Value* value, const Loop& loop) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || instruction->getParent() == loop.getHeader())
    return true;
  if (isa<PHINode>(instruction) || instruction->mayReadFromMemory() ||
      !isSafeToSpeculativelyExecute(instruction) ||
      !all_of(instruction->operands(), [&](Value* operand) { return computeInHeader(operand, loop); }))
    return false;
  instruction->moveBefore(loop.getHeader()->getTerminator()->getIterator());
  return true;
}

} // namespace

void unrollReadingLoops(Function& item, Optimiser& optimiser) {
  FunctionAnalysisManager& analyses = optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  bool hasRequests = false;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(item).getLoopsInPreorder()) {
    if (!onlyReads(*loop) || hasUnrollTransformation(loop) != TM_Unspecified ||
        !evolution.hasLoopInvariantBackedgeTakenCount(loop))
      continue;
    unsigned most = evolution.getSmallConstantMaxTripCount(loop);
    uint64_t turns = turnsInBatch(*loop);
    if (turns < 2 || (most != 0 && most < shortestCountedLoop)) continue;
    requestUnrolling(*loop, turns);
    hasRequests = true;
  }
  if (hasRequests) optimiser.run(item, "loop(indvars),loop-unroll<O1;no-partial;no-peeling;no-runtime>");
}

void hoistLoadsInReadingLoops(Function& function) {
  if (function.isDeclaration()) return;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (!onlyReads(*loop)) continue;
    LoopBlocksRPO blocks(loop);
    blocks.perform(&loops);
    uint64_t bytes = 0;
    for (BasicBlock* block : blocks) {
      if (!dominators.dominates(block, loop->getLoopLatch())) continue;
      for (Instruction& load : make_early_inc_range(*block)) {
        bytes += bytesLoaded(load);
        if (bytesLoaded(load) && bytes <= batchBytes && block != loop->getHeader() &&
            computeInHeader(load.getOperand(0), *loop))
          load.moveBefore(loop->getHeader()->getTerminator()->getIterator());
      }
    }
  }
}

} // namespace weft::compiler
