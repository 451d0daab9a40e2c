#include "compiler/analysis/loop_split.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/shape_analysis.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Every pair of accesses is compared, and each branch keeps a list of blocks.
constexpr size_t mostAccesses = 128;
constexpr size_t mostBlocks = 48;

bool isPlain(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return isImportedMath(*call) || isDotProduct(*call) ||
           (isa<IntrinsicInst>(call) && call->doesNotAccessMemory());
  if (isa<LoadInst, StoreInst>(instruction)) return !instruction.isVolatile() && !instruction.isAtomic();
  return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction);
}

/// Cheaper to work out again than to pass through memory.
bool isCheap(const Instruction& instruction) {
  return isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, InsertElementInst, ShuffleVectorInst>(
             instruction) ||
         instruction.getOpcode() == Instruction::FNeg;
}

Instruction* counterStep(PHINode& phi, const Loop& loop) {
  auto* step = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (auto* address = dyn_cast_or_null<GetElementPtrInst>(step))
    return address->getPointerOperand() == &phi && address->hasAllConstantIndices() ? step : nullptr;
  if (!isa_and_nonnull<BinaryOperator>(step) || !phi.getType()->isIntegerTy() ||
      phi.getType()->getIntegerBitWidth() > 64 || !is_contained(step->operands(), &phi))
    return nullptr;
  bool isFirst = step->getOperand(0) == &phi;
  Value* amount = step->getOperand(isFirst);
  bool isKnown = step->getOpcode() == Instruction::Add ||
                 (isFirst && step->getOpcode() == Instruction::Sub) ||
                 (isFirst && step->isLogicalShift() && isa<ConstantInt>(amount));
  return isKnown && loop.isLoopInvariant(amount) ? step : nullptr;
}

enum class Overlap : uint8_t { None, WithinIteration, AcrossIterations };

class Splitter {
public:
  Splitter(Loop& loop, FunctionAnalysisManager& analyses)
      : loop(loop), function(*loop.getHeader()->getParent()), analyses(analyses),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)) {
    split.loop = &loop;
  }

  std::optional<LoopSplit> run() {
    if (!takeStock() || !findJoins()) return std::nullopt;
    for (PHINode& phi : loop.getHeader()->phis())
      if (Instruction* step = counterStep(phi, loop))
        split.counters.push_back({&phi, step});
      else
        split.carried.push_back(&phi);
    if (!leavesOnlyCarriedValues()) return std::nullopt;
    findOrdered();
    findPassed();
    if (any_of(split.passed, [](Instruction* value) { return value->getType()->isAggregateType(); }))
      return std::nullopt;
    findBusyBlocks();
    return std::move(split);
  }

private:
  bool takeStock() {
    if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch() ||
        !isa<BranchInst>(loop.getLoopLatch()->getTerminator()) || loop.getNumBlocks() > mostBlocks)
      return false;
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) {
        if (!isPlain(instruction)) return false;
        if (isa<LoadInst, StoreInst>(instruction)) accesses.push_back(&instruction);
      }
    const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
    return accesses.size() <= mostAccesses && !isa<SCEVCouldNotCompute>(repeats) &&
           evolution.getTypeSizeInBits(repeats->getType()) <= 64;
  }

  bool findJoins() {
    const PostDominatorTree& tree = analyses.getResult<PostDominatorTreeAnalysis>(function);
    for (BasicBlock* block : loop.blocks()) {
      if (block == loop.getLoopLatch() || !branchCondition(*block)) continue;
      BasicBlock* join = tree.getNode(block)->getIDom()->getBlock();
      if (!join || !loop.contains(join) || join == loop.getHeader()) return false;
      split.joins[block] = join;
      SmallSetVector<BasicBlock*, 8> span(from_range, successors(block));
      for (size_t next = 0; next < span.size(); ++next)
        if (span[next] != join) span.insert_range(successors(span[next]));
      if (span.contains(loop.getHeader())) return false;
      SmallVector<Instruction*>& own = governed[block->getTerminator()];
      for (BasicBlock* inner : span)
        for (Instruction& instruction : *inner)
          if (inner != join || isa<PHINode>(instruction)) own.push_back(&instruction);
    }
    return true;
  }

  bool leavesOnlyCarriedValues() const {
    return all_of(loop.getExitBlock()->phis(), [&](PHINode& exit) {
      return loop.isLoopInvariant(exit.getIncomingValue(0)) || any_of(split.carried, [&](PHINode* phi) {
               return phi->getIncomingValueForBlock(loop.getLoopLatch()) == exit.getIncomingValue(0);
             });
    });
  }

  bool areSeparateObjects(const SCEV* first, const SCEV* second) {
    auto objectOf = [&](const SCEV* address) -> Value* {
      const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
      return base && loop.isLoopInvariant(base->getValue()) ? base->getValue() : nullptr;
    };
    return objectOf(first) && objectOf(second) &&
           analyses.getResult<AAManager>(function).isNoAlias(objectOf(first), objectOf(second));
  }

  Overlap overlapOf(Instruction& first, Instruction& second) {
    const SCEV* from = evolution.getSCEV(getLoadStorePointerOperand(&first));
    const SCEV* to = evolution.getSCEV(getLoadStorePointerOperand(&second));
    if (areSeparateObjects(from, to)) return Overlap::None;
    auto smallValue = [](const SCEV* expression) -> std::optional<int64_t> {
      const auto* constant = dyn_cast<SCEVConstant>(expression);
      if (!constant || !constant->getAPInt().isSignedIntN(48)) return std::nullopt;
      return constant->getAPInt().getSExtValue();
    };
    const auto* walk = dyn_cast<SCEVAddRecExpr>(from);
    std::optional<int64_t> step = evolution.isLoopInvariant(from, &loop) ? 0
                                  : walk && walk->getLoop() == &loop
                                      ? smallValue(walk->getStepRecurrence(evolution))
                                      : std::nullopt;
    std::optional<int64_t> distance =
        from->getType() == to->getType() ? smallValue(evolution.getMinusSCEV(to, from)) : std::nullopt;
    if (!step || !distance) return Overlap::AcrossIterations;
    auto sizeOf = [&](Instruction& access) {
      return static_cast<int64_t>(function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
    };
    auto meets = [&, before = -sizeOf(second), after = sizeOf(first)](int64_t iterations) {
      int64_t apart = *distance + iterations * *step;
      return before < apart && apart < after;
    };
    unsigned trips = evolution.getSmallConstantMaxTripCount(&loop);
    for (int64_t later = 1; later < std::min(trips ? trips : stripLength, stripLength); ++later)
      if (meets(later) || meets(-later)) return Overlap::AcrossIterations;
    return meets(0) ? Overlap::WithinIteration : Overlap::None;
  }

  void findOrdered() {
    SmallVector<Instruction*> pending(split.carried.begin(), split.carried.end());
    DenseMap<Instruction*, SmallVector<Instruction*>> tied;
    for (auto [index, first] : enumerate(accesses))
      for (Instruction* second : drop_begin(accesses, index)) {
        if (isa<LoadInst>(first) && isa<LoadInst>(second)) continue;
        Overlap overlap = overlapOf(*first, *second);
        if (overlap == Overlap::AcrossIterations) pending.append({first, second});
        if (overlap != Overlap::WithinIteration) continue;
        tied[first].push_back(second);
        tied[second].push_back(first);
      }
    while (!pending.empty()) {
      Instruction* next = pending.pop_back_val();
      if (!loop.contains(next) || (isa<BranchInst>(next) && !governed.contains(next))) continue;
      if (!split.ordered.insert(next).second) continue;
      for (User* user : next->users()) pending.push_back(cast<Instruction>(user));
      pending.append(tied.lookup(next));
      pending.append(governed.lookup(next));
    }
  }

  void findPassed() {
    InstructionSet seen;
    SmallVector<Value*> pending;
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) {
        bool leadsThere = any_of(governed.lookup(&instruction),
                                 [&](Instruction* inner) { return split.ordered.contains(inner); });
        if (leadsThere) split.repeated.insert(&instruction);
        if (leadsThere || split.ordered.contains(&instruction)) append_range(pending, instruction.operands());
      }
    while (!pending.empty()) {
      auto* next = dyn_cast<Instruction>(pending.pop_back_val());
      if (!next || !loop.contains(next) || split.ordered.contains(next) || !seen.insert(next).second ||
          (isa<PHINode>(next) && next->getParent() == loop.getHeader()))
        continue;
      if (isCheap(*next)) {
        split.repeated.insert(next);
        append_range(pending, next->operands());
      } else {
        split.passed.push_back(next);
      }
    }
  }

  /// Whether `value` is `phi` in every iteration that runs no busy block, once more blocks count as busy.
  bool keepsUnlessBusy(Value* value, PHINode& phi, InstructionSet& visited) {
    auto* source = dyn_cast<Instruction>(value);
    if (source == &phi) return true;
    if (!source || !split.ordered.contains(source) || is_contained(split.carried, source)) return false;
    if (auto* merge = dyn_cast<PHINode>(source); merge && visited.insert(merge).second)
      for (auto [incoming, from] : zip(merge->incoming_values(), merge->blocks()))
        if (!keepsUnlessBusy(incoming, phi, visited)) split.busyBlocks.insert(from);
    return true;
  }

  void findBusyBlocks() {
    for (const Instruction* instruction : split.ordered)
      if (!isa<PHINode>(instruction)) split.busyBlocks.insert(instruction->getParent());
    for (PHINode* phi : split.carried)
      if (InstructionSet visited;
          !keepsUnlessBusy(phi->getIncomingValueForBlock(loop.getLoopLatch()), *phi, visited))
        split.busyBlocks.insert(loop.getHeader());
    const DominatorTree& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    split.isAlwaysBusy = any_of(split.busyBlocks, [&](const BasicBlock* block) {
      return dominators.dominates(block, loop.getLoopLatch());
    });
  }

  Loop& loop;
  Function& function;
  FunctionAnalysisManager& analyses;
  ScalarEvolution& evolution;
  LoopSplit split;
  SmallVector<Instruction*> accesses;
  /// For each branch, what runs only because of it, and the phis that tell which way it went.
  DenseMap<const Instruction*, SmallVector<Instruction*>> governed;
};

} // namespace

std::optional<LoopSplit> splitLoop(Loop& loop, FunctionAnalysisManager& analyses) {
  return Splitter(loop, analyses).run();
}

} // namespace weft::compiler
