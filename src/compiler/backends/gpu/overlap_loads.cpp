#include "compiler/backends/gpu/overlap_loads.h"

#include "compiler/backends/gpu/map_threads.h"
#include "compiler/common/address_space.h"
#include "compiler/common/components.h"
#include "compiler/passes/prepare/unroll_loops.h"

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
/// With fewer threads than this, a large GPU waits for memory. Each may then have several times as much.
constexpr uint64_t ampleThreads = 65536;
constexpr uint64_t largestScarcity = 4;
constexpr uint64_t mostNestedTurns = 4;
/// In instructions. Such a kernel is not expected to need more than 64 registers.
constexpr unsigned largestSmallKernel = 150;
/// The most turns, and operations, of a loop that is unrolled completely.
constexpr unsigned longestShortLoop = 64;
constexpr uint64_t largestShortLoop = 640;

/// Zero for anything but a plain load from global memory.
uint64_t bytesLoaded(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load || !load->isSimple() || load->getPointerAddressSpace() != GlobalSpace) return 0;
  return std::max<uint64_t>(load->getDataLayout().getTypeStoreSize(load->getType()), 4);
}

bool isPlain(const Loop& loop) {
  return loop.isInnermost() && loop.getLoopLatch() && loop.getExitingBlock() == loop.getLoopLatch();
}

bool anyIn(const Loop& loop, function_ref<bool(const Instruction&)> holds) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, holds); });
}

bool onlyReads(const Loop& loop) {
  return isPlain(loop) && all_of(loop.blocks(), [](const BasicBlock* block) {
           return all_of(*block, [](const Instruction& instruction) {
             const auto* call = dyn_cast<CallBase>(&instruction);
             return isa<AssumeInst>(instruction) ||
                    (!instruction.mayWriteToMemory() && !(call && call->isConvergent()));
           });
         });
}

uint64_t operationsOf(const Loop& loop) {
  uint64_t operations = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block)
      if (!isa<PHINode, ShuffleVectorInst, InsertElementInst, ExtractElementInst>(instruction))
        operations += componentCount(instruction.getType());
  return operations;
}

uint64_t turnsInFlight(const Loop& loop, uint64_t scarcity) {
  uint64_t bytes = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) bytes += bytesLoaded(instruction);
  return bytes ? bit_floor(std::min(scarcity * bytesInFlight / bytes,
                                    scarcity * operationsInFlight / operationsOf(loop)))
               : 0;
}

/// For a loop that also writes, or that reads only local memory.
uint64_t turnsOfOtherLoop(const Loop& loop, uint64_t scarcity) {
  bool orders = anyIn(loop, [](const Instruction& step) {
    const auto* call = dyn_cast<CallBase>(&step);
    return step.isAtomic() || step.isVolatile() || (call && !isa<IntrinsicInst>(call)) ||
           (call && call->isConvergent());
  });
  if (orders || loop.getNumBlocks() > 1 || !anyIn(loop, IsaPred<LoadInst>)) return 0;
  return std::min(bit_floor(scarcity * operationsInFlight / operationsOf(loop)), scarcity * mostNestedTurns);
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

bool hasReadingLoop(const LoopInfo& loops) {
  return any_of(loops.getLoopsInPreorder(),
                [](const Loop* loop) { return onlyReads(*loop) && turnsInFlight(*loop, 1); });
}

bool markShortReadingLoops(Function& item, Lowering& lowering) {
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  bool found = false;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(item).getLoopsInPreorder()) {
    if (!onlyReads(*loop) || hasUnrollTransformation(loop) != TM_Unspecified ||
        !anyIn(*loop, IsaPred<LoadInst>))
      continue;
    unsigned trips = analyses.getResult<ScalarEvolutionAnalysis>(item).getSmallConstantTripCount(loop);
    if (trips == 0 || trips > longestShortLoop || trips * operationsOf(*loop) > largestShortLoop) continue;
    requestFullUnrolling(*loop);
    found = true;
  }
  return found;
}

void unrollKernelLoops(Kernel& kernel, Lowering& lowering) {
  unrollReadingLoops(*kernel.function, threadCount(kernel), lowering);
}

void unrollReadingLoops(Function& item, std::optional<uint64_t> threads, Lowering& lowering) {
  Optimiser& optimiser = lowering.optimiser;
  uint64_t scarcity = std::clamp<uint64_t>(
      bit_floor(ampleThreads / std::max<uint64_t>(threads.value_or(ampleThreads), 1)), 1, largestScarcity);
  // The driver would save registers for threads that are not there, and wait for its loads one by one.
  if (scarcity > 1) item.addFnAttr("nvvm.minctasm", "1");
  optimiser.run(item, "loop(indvars)");
  FunctionAnalysisManager& analyses = optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  auto& loops = analyses.getResult<LoopAnalysis>(item);
  auto innermost = to_vector(
      make_filter_range(loops.getLoopsInPreorder(), [](const Loop* loop) { return loop->isInnermost(); }));
  bool isSmall = item.getInstructionCount() <= largestSmallKernel;
  for (Loop* loop : innermost) {
    if (!isPlain(*loop) || !loop->isLoopSimplifyForm() || hasUnrollTransformation(loop) != TM_Unspecified ||
        !evolution.hasLoopInvariantBackedgeTakenCount(loop))
      continue;
    // A loop inside another tends to be short, so that the turns which are left over matter.
    bool isNested = !loop->isOutermost() && !evolution.getSmallConstantTripCount(loop);
    uint64_t turns = onlyReads(*loop) ? turnsInFlight(*loop, scarcity) : 0;
    if (turns == 0) turns = turnsOfOtherLoop(*loop, scarcity);
    turns = std::min(turns, isNested ? mostNestedTurns : scarcity * mostTurns);
    if (uint32_t chosen = lowering.options.schedule.unroll; chosen && turns != 0) turns = chosen;
    if (turns == 1 && lowering.options.schedule.unroll) loop->setLoopAlreadyUnrolled();
    if (unsigned most = evolution.getSmallConstantMaxTripCount(loop))
      turns = std::min<uint64_t>(turns, bit_floor(most / 2));
    if (turns < 2) continue;
    // Left to itself, NVIDIA's driver aims for 32 registers and parts the loads again.
    if (scarcity == 1 && turns >= mostTurns && isSmall) item.addFnAttr("nvvm.maxnreg", "64");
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
