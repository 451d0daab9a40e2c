#include "compiler/backends/gpu/overlap_loads.h"

#include "compiler/common/address_space.h"
#include "compiler/common/components.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// What the turns in flight may take: bytes of registers for loaded values, and operations on scalars.
constexpr uint64_t bytesInFlight = 128;
constexpr uint64_t operationsInFlight = 400;
constexpr uint64_t mostTurns = 16;
constexpr uint64_t mostNestedTurns = 4;
/// In instructions. Such a kernel is not expected to need more than 64 registers.
constexpr unsigned largestSmallKernel = 150;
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

uint64_t turnsInFlight(const Loop& loop) {
  uint64_t bytes = 0;
  uint64_t operations = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      bytes += bytesLoaded(instruction);
      if (isa<PHINode, ShuffleVectorInst, InsertElementInst, ExtractElementInst>(instruction)) continue;
      operations += componentCount(instruction.getType());
    }
  return bytes ? bit_floor(std::min(bytesInFlight / bytes, operationsInFlight / operations)) : 0;
}

/// Gives each strided address a pointer of its own to advance. Unrolled 32-bit indices would each take a
/// register, which the driver then denies to the loads.
void advancePointers(Loop& loop, ScalarEvolution& evolution) {
  SCEVExpander expander(evolution, "walk");
  Instruction* before = loop.getLoopPreheader()->getTerminator();
  for (BasicBlock* block : loop.blocks())
    for (Instruction& load : *block) {
      const auto* walk =
          bytesLoaded(load) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(load.getOperand(0))) : nullptr;
      if (!walk || walk->getLoop() != &loop || !walk->isAffine() || isa<SCEVConstant>(walk->getOperand(1)) ||
          !all_of(walk->operands(),
                  [&](const SCEV* part) { return expander.isSafeToExpandAt(part, before); }))
        continue;
      auto expand = [&](const SCEV* part) { return expander.expandCodeFor(part, part->getType(), before); };
      PHINode* pointer = PHINode::Create(walk->getType(), 2, "walk", loop.getHeader()->begin());
      pointer->addIncoming(expand(walk->getStart()), before->getParent());
      IRBuilder<> latch(loop.getLoopLatch()->getTerminator());
      pointer->addIncoming(latch.CreatePtrAdd(pointer, expand(walk->getOperand(1))), loop.getLoopLatch());
      load.setOperand(0, pointer);
    }
  evolution.forgetLoop(&loop);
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

void unrollReadingLoops(Kernel& kernel, Lowering& lowering) {
  Function& item = *kernel.function;
  Optimiser& optimiser = lowering.optimiser;

  optimiser.run(item, "loop(indvars)");
  FunctionAnalysisManager& analyses = optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  auto& loops = analyses.getResult<LoopAnalysis>(item);
  auto innermost = to_vector(
      make_filter_range(loops.getLoopsInPreorder(), [](const Loop* loop) { return loop->isInnermost(); }));
  bool isSmall = item.getInstructionCount() <= largestSmallKernel;
  for (Loop* loop : innermost) {
    if (!onlyReads(*loop) || !loop->isLoopSimplifyForm() || hasUnrollTransformation(loop) != TM_Unspecified ||
        !evolution.hasLoopInvariantBackedgeTakenCount(loop))
      continue;
    unsigned most = evolution.getSmallConstantMaxTripCount(loop);
    // A loop inside another tends to be short, so that the turns which are left over matter.
    bool isNested = !loop->isOutermost();
    unsigned turns = std::min(turnsInFlight(*loop), isNested ? mostNestedTurns : mostTurns);
    if (turns < 2 || (most != 0 && most < shortestCountedLoop)) continue;
    // Left to itself, NVIDIA's driver aims for 32 registers and parts the loads again.
    if (turns == mostTurns && isSmall) item.addFnAttr("nvvm.maxnreg", "64");
    advancePointers(*loop, evolution);
    UnrollLoopOptions options{};
    options.Count = turns;
    options.Runtime = options.AllowExpensiveTripCount = true;
    options.UnrollRemainder = isNested;
    options.SCEVExpansionBudget = SCEVCheapExpansionBudget;
    if (UnrollLoop(loop, options, &loops, &evolution, &analyses.getResult<DominatorTreeAnalysis>(item),
                   &analyses.getResult<AssumptionAnalysis>(item), &analyses.getResult<TargetIRAnalysis>(item),
                   &analyses.getResult<OptimizationRemarkEmitterAnalysis>(item),
                   true) == LoopUnrollResult::PartiallyUnrolled)
      loop->setLoopAlreadyUnrolled();
  }
}

void hoistLoadsInReadingLoops(Function& function, Lowering&) {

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
        if (bytesLoaded(load) && bytes <= bytesInFlight && block != loop->getHeader() &&
            computeInHeader(load.getOperand(0), *loop))
          load.moveBefore(loop->getHeader()->getTerminator()->getIterator());
      }
    }
  }
}

} // namespace weft::compiler
