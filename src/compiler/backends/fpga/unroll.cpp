#include "compiler/backends/fpga/unroll.h"

#include "compiler/backends/fpga/held_values.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/report/report.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

// Nothing here may copy, widen or narrow an access, as rotating loops and instcombine do.
constexpr StringLiteral simplify =
    "sroa<modify-cfg>,infer-named-spaces,sccp,early-cse<memssa>,adce,simplifycfg,loop-simplify";

/// In instructions. It bounds the time and the memory that a report takes.
constexpr uint64_t largestKernel = 200'000;
/// Past either of these, a loop is implied if it can be.
constexpr uint64_t mostCopies = 256;
constexpr uint64_t largestGrowth = 10'000;

constexpr const char* hiddenTag = "weft.builtin";
constexpr const char* impliedTag = "weft.implied";
/// What a partly unrolled loop remembers.
constexpr const char* factorTag = "weft.unrolled";
constexpr const char* tripsTag = "weft.trips";

constexpr unsigned wholeLoop = UINT_MAX;

unsigned requestedFactor(const Loop& loop) {
  if (getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable")) return 1;
  if (std::optional<int> count = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count"))
    return std::max(*count, 1);
  return getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable") ||
                 getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full")
             ? wholeLoop
             : 1;
}

/// Such a loop enters its header once more than its body.
bool testsFirst(const Loop& loop) { return !loop.getLoopLatch() || !loop.isLoopExiting(loop.getLoopLatch()); }

/// The most times that the header runs, if the source bounds that by a constant, and otherwise zero.
unsigned boundOf(const Loop& loop, ScalarEvolution& evolution) {
  SmallVector<BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  bool isBounded = any_of(
      exits, [&](const BasicBlock* exit) { return evolution.getSmallConstantTripCount(&loop, exit) != 0; });
  unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  // A bound that comes only from the range of the counter's type is none.
  return isBounded || most <= 128 ? most : 0;
}

LoopDesign describe(const Loop& loop, ScalarEvolution& evolution) {
  LoopDesign result;
  result.place = placeOf(loop.getStartLoc());
  result.trips = tripsOf(loop, evolution);
  result.pragmas = pragmasOf(loop);
  return result;
}

Value* freezeAtDefinition(Value& value, Function& kernel) {
  auto* definition = dyn_cast<Instruction>(&value);
  return new FreezeInst(
      &value, "", definition ? *definition->getInsertionPointAfterDef() : kernel.getEntryBlock().begin());
}

bool usesOnlyPrivateMemory(const Instruction& instruction) {
  if (!instruction.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&instruction) || isHeld(instruction))
    return true;
  return isa<LoadInst, StoreInst, MemIntrinsic>(instruction) &&
         all_of(instruction.operand_values(), [](const Value* operand) {
           return !operand->getType()->isPointerTy() || isa<AllocaInst>(getUnderlyingObject(operand, 0));
         });
}

bool shouldImply(const Loop& loop, uint64_t copies, uint64_t growth) {
  return (copies > mostCopies || growth > largestGrowth || !loop.isInnermost()) &&
         all_of(loop, [](const Loop* inner) { return isImplied(*inner); }) &&
         all_of(loop.blocks(), [](const BasicBlock* block) { return all_of(*block, usesOnlyPrivateMemory); });
}

/// Whether unrolling a loop around this one may yet make its trip count a constant.
bool waitsForOuterLoop(const Loop& loop, ScalarEvolution& evolution) {
  if (tripsOf(loop, evolution)) return false;
  for (const Loop* outer = loop.getParentLoop(); outer; outer = outer->getParentLoop())
    if (std::optional<uint64_t> trips = tripsOf(*outer, evolution);
        trips && *trips > 1 && requestedFactor(*outer) >= *trips)
      return true;
  return false;
}

LoopUnrollResult unroll(Loop& loop, unsigned count, FunctionAnalysisManager& analyses) {
  Function& kernel = *loop.getHeader()->getParent();
  OptimizationRemarkEmitter remarks(&kernel, nullptr);
  UnrollLoopOptions options{};
  options.Count = count;
  options.Force = true;
  return UnrollLoop(&loop, options, &analyses.getResult<LoopAnalysis>(kernel),
                    &analyses.getResult<ScalarEvolutionAnalysis>(kernel),
                    &analyses.getResult<DominatorTreeAnalysis>(kernel),
                    &analyses.getResult<AssumptionAnalysis>(kernel),
                    &analyses.getResult<TargetIRAnalysis>(kernel), &remarks, /*PreserveLCSSA=*/true);
}

/// Unrolls inner loops first. The loops around them wait for the next round, in which the copies are simpler.
bool unrollOnce(Function& kernel, FunctionAnalysisManager& analyses, KernelDesign& design) {
  auto& loops = analyses.getResult<LoopAnalysis>(kernel);
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  uint64_t total = kernel.getInstructionCount();
  bool hasChanged = false;
  DenseSet<const Loop*> postponed;
  SmallVector<Loop*, 4> outerFirst = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(outerFirst)) {
    unsigned factor = requestedFactor(*loop);
    if (factor == 1 || postponed.contains(loop) || waitsForOuterLoop(*loop, evolution)) continue;
    unsigned bound = boundOf(*loop, evolution);
    bool isFull = bound && factor >= bound - testsFirst(*loop);
    if (!isFull && factor == wholeLoop) continue;
    unsigned count = isFull ? bound : factor;
    uint64_t growth = 0;
    for (const BasicBlock* block : loop->blocks()) growth += block->size() * (count - 1);

    LoopDesign description = describe(*loop, evolution);
    description.unroll = isFull ? bound - testsFirst(*loop) : factor;
    description.isFullyUnrolled = isFull;
    bool isShown = isFull && !isHidden(*loop);
    if (isFull && description.trips && shouldImply(*loop, count, growth)) {
      loop->setLoopAlreadyUnrolled();
      addStringMetadataToLoop(loop, impliedTag, 1);
      if (isShown) design.loops.push_back(std::move(description));
      continue;
    }
    if (total + growth > largestKernel) continue;
    Loop* parent = loop->getParentLoop();
    LoopUnrollResult result = unroll(*loop, count, analyses);
    if (result == LoopUnrollResult::Unmodified) continue;
    hasChanged = true;
    total += growth;
    for (; parent; parent = parent->getParentLoop()) postponed.insert(parent);
    if (result == LoopUnrollResult::PartiallyUnrolled) {
      loop->setLoopAlreadyUnrolled();
      addStringMetadataToLoop(loop, factorTag, factor);
      addStringMetadataToLoop(loop, tripsTag, description.trips.value_or(0));
    } else if (isShown) {

      design.loops.push_back(std::move(description));
    }
  }
  return hasChanged;
}

} // namespace

void hoistInvariants(Function& kernel, Optimiser& optimiser) {
  const LoopInfo& loops = optimiser.analyses().getResult<LoopAnalysis>(kernel);
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (isa<PHINode, AllocaInst>(instruction) || instruction.isTerminator() ||
          instruction.mayReadOrWriteMemory())
        continue;
      // LLVM would take a path on which a divisor is zero to be one that never runs.
      if (instruction.isIntDivRem() && !isa<Constant, FreezeInst>(instruction.getOperand(1)))
        instruction.setOperand(1, freezeAtDefinition(*instruction.getOperand(1), kernel));
      if (isa<CallInst>(instruction) && all_of(instruction.operand_values(), IsaPred<Constant>)) {
        instruction.moveBefore(kernel.getEntryBlock().begin());
        continue;
      }
      for (const Loop* loop = loops.getLoopFor(block);
           loop && loop->getLoopPreheader() && loop->hasLoopInvariantOperands(&instruction);
           loop = loop->getParentLoop())
        instruction.moveBefore(loop->getLoopPreheader()->getTerminator()->getIterator());
    }
  }
}

void hideLoops(Function& builtin, Optimiser& optimiser) {
  if (builtin.size() == 1) return;
  for (Loop* loop : optimiser.analyses().getResult<LoopAnalysis>(builtin).getLoopsInPreorder())
    addStringMetadataToLoop(loop, hiddenTag, 1);
}

std::vector<std::string> pragmasOf(const Loop& loop) {
  std::vector<std::string> pragmas;
  const MDNode* properties = loop.getLoopID();
  if (!properties) return pragmas;
  for (const MDOperand& operand : drop_begin(properties->operands())) {
    const auto* property = dyn_cast<MDTuple>(operand);
    if (!property || property->getNumOperands() != 2) continue;
    const auto* tag = dyn_cast<MDString>(property->getOperand(0));
    const auto* arguments = dyn_cast<MDString>(property->getOperand(1));
    if (StringRef name = tag ? tag->getString() : ""; arguments && name.consume_front(pragmaPrefix))
      pragmas.push_back(StringRef((name + " " + arguments->getString()).str()).trim().str());
  }
  return pragmas;
}

bool isHidden(const Loop& loop) { return getBooleanLoopAttribute(&loop, hiddenTag); }

bool isImplied(const Loop& loop) { return getBooleanLoopAttribute(&loop, impliedTag); }

void unrollAsRequested(Function& kernel, Optimiser& optimiser, KernelDesign& design) {
  do {
    optimiser.run(kernel, simplify);
    optimiser.run(kernel, "lcssa");
  } while (unrollOnce(kernel, optimiser.analyses(), design));
  optimiser.forget(kernel);
  hoistInvariants(kernel, optimiser);
  optimiser.run(kernel, "early-cse<memssa>,dse,adce,loop-simplify");
}

void unrollImplied(Function& kernel, Optimiser& optimiser, unsigned mostTrips) {
  optimiser.run(kernel, "loop-simplify,lcssa");
  FunctionAnalysisManager& analyses = optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  SmallVector<std::pair<Loop*, unsigned>> outerFirst;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder())
    if (unsigned bound = isImplied(*loop) ? boundOf(*loop, evolution) : 0;
        bound && (bound <= mostTrips || !loop->isInnermost()))
      outerFirst.emplace_back(loop, bound);
  for (auto [loop, bound] : reverse(outerFirst)) unroll(*loop, bound, analyses);
  optimiser.forget(kernel);
  if (!outerFirst.empty()) optimiser.run(kernel, simplify);
}

std::optional<uint64_t> tripsOf(const Loop& loop, ScalarEvolution& evolution) {
  unsigned entries = evolution.getSmallConstantTripCount(&loop);
  if (!entries) return std::nullopt;
  return entries - testsFirst(loop);
}

LoopDesign describeRemainingLoop(const Loop& loop, ScalarEvolution& evolution) {
  LoopDesign description = describe(loop, evolution);
  if (std::optional<int> factor = getOptionalIntLoopAttribute(&loop, factorTag)) {
    description.unroll = *factor;
    auto trips = static_cast<unsigned>(getIntLoopAttribute(&loop, tripsTag));
    description.trips = trips ? std::optional<uint64_t>(trips) : std::nullopt;
  } else if (unsigned request = requestedFactor(loop); request != 1) {
    bool isUnbounded = request == wholeLoop && !boundOf(loop, evolution);
    description.refusal = isUnbounded ? LoopDesign::UnknownTripCount : LoopDesign::TooLarge;
  }
  return description;
}

} // namespace weft::compiler::fpga
