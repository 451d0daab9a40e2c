#include "compiler/analysis/shape_analysis.h"

#include "compiler/analysis/checks.h"
#include "compiler/analysis/spin_loops.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Whether a work-item that is started again would show that it had already run this instruction.
bool hasLastingEffect(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
  return instruction.mayWriteToMemory() && crossLaneKind(instruction) == CrossLane::None &&
         !isCheck(instruction) && !isGiveUp(instruction) && !isCount(instruction);
}

bool mayBeWritten(const LoadInst& load) {
  const auto* argument = dyn_cast<Argument>(getUnderlyingObject(load.getPointerOperand()));
  return load.getPointerAddressSpace() != ConstantSpace &&
         !load.hasMetadata(LLVMContext::MD_invariant_load) &&
         !(argument && argument->hasNoAliasAttr() && argument->onlyReadsMemory());
}

} // namespace

Value* branchCondition(const BasicBlock& block) {
  const Instruction* terminator = block.getTerminator();
  if (const auto* multiway = dyn_cast<SwitchInst>(terminator)) return multiway->getCondition();
  const auto* branch = dyn_cast<BranchInst>(terminator);
  return branch && branch->isConditional() ? branch->getCondition() : nullptr;
}

ShapeAnalysis::ShapeAnalysis(Function& function, Scope wanted)
    : analysed(function), scope(std::move(wanted)), dominatorTree(function), loopInfo(dominatorTree),
      plan(function, dominatorTree, loopInfo) {
  seed();
  if (scope.assumeGuards) findAssumableGuards();
  if (!scope.dimension) findUnsteadyLoads();
  for (bool changed = true; changed;) {
    changed = propagate();
    if (markDivergentBranches()) {
      plan.update();
      changed = true;
    }
  }
}

void ShapeAnalysis::seed() {
  for (auto [argument, shape] : zip(analysed.args(), scope.parameters)) shapes[&argument] = shape;
  if (!scope.parameters.empty()) return;
  for (const Argument& argument : analysed.args()) shapes[&argument] = Shape::uniform();
  Shape id = scope.dimension ? Shape::affine(1) : Shape::varying();
  for (unsigned dimension = 0; dimension < dimensionCount; ++dimension)
    if (scope.dimension.value_or(dimension) == dimension)
      for (Param param : {Param::LocalId, Param::GlobalId}) shapes[paramOf(analysed, param, dimension)] = id;
  for (Param param : {Param::Item, Param::Lane}) shapes[paramOf(analysed, param)] = id;
}

void ShapeAnalysis::findAssumableGuards() {
  // Giving up means starting again, so nothing that lasts, and no loop, may come first.
  for (const ControlPlan::Step& step : plan.steps()) {
    if (!step.block || any_of(*step.block, hasLastingEffect)) continue;
    if (all_of(predecessors(step.block), [&](BasicBlock* earlier) { return mayAssume.contains(earlier); }))
      mayAssume.insert(step.block);
  }
}

void ShapeAnalysis::findUnsteadyLoads() {
  // Without a race, only a work-item that has synchronised with another since the last barrier can see what
  // that one wrote in the meantime.
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(analysed)) {
    if (observesOthers(instruction)) pending.push_back(&instruction);
    if (const auto* load = dyn_cast<LoadInst>(&instruction); load && !load->isSimple())
      unsteadyLoads.insert(load);
  }
  DenseSet<const Instruction*> visited;
  while (!pending.empty()) {
    const Instruction* next = pending.pop_back_val();
    if (isBarrier(*next) || !visited.insert(next).second) continue;
    if (const auto* load = dyn_cast<LoadInst>(next); load && mayBeWritten(*load)) unsteadyLoads.insert(load);
    if (!next->isTerminator()) {
      pending.push_back(next->getNextNode());
      continue;
    }
    for (const BasicBlock* successor : successors(next)) pending.push_back(&successor->front());
  }
}

bool ShapeAnalysis::propagate() {
  bool changed = false;
  for (const ControlPlan::Step& step : plan.steps()) {
    if (!step.block) continue;
    for (const Instruction& instruction : *step.block) {
      if (instruction.getType()->isVoidTy()) continue;
      Shape known = shapes.lookup(&instruction);
      if (known.kind == Shape::Varying) continue;
      Shape found = shapeOf(instruction, step.joins);
      if (found.guessed && restsOnTooManyGuesses(instruction)) found = Shape::varying();
      // A phi that only now proves to vary makes its users' earlier shapes too hopeful, not wrong in kind.
      Shape shape = known.kind < found.kind && found.kind >= Shape::Strided ? found : meet(known, found);
      changed |= shape != known;
      shapes[&instruction] = shape;
    }
  }
  return changed;
}

bool ShapeAnalysis::restsOnTooManyGuesses(const Instruction& instruction) {
  // Each guess costs a test, and a long chain of them seldom holds.
  constexpr unsigned mostGuesses = 12;
  if (isa<PHINode>(instruction)) return false;
  unsigned count = 0;
  for (const Value* operand : instruction.operands()) count = std::max(count, guessCounts.lookup(operand));
  if (!isLinear(instruction, *this)) ++count;
  guessCounts[&instruction] = count;
  return count > mostGuesses;
}

Shape ShapeAnalysis::shapeOf(const Instruction& instruction, bool joins) const {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (joins) return Shape::varying();
    Shape shape;
    for (const Value* incoming : phi->incoming_values()) {
      if (isa<UndefValue>(incoming)) continue;
      shape = meet(shape, isa<Constant>(incoming) ? Shape::uniform() : (*this)(incoming));
    }
    return shape.kind == Shape::Unknown ? Shape::uniform() : shape;
  }
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    if (scope.isBeforeLayout &&
        !isa<Argument, GlobalVariable>(getUnderlyingObject(load->getPointerOperand())) &&
        is_contained({PrivateSpace, GenericSpace}, load->getPointerAddressSpace()))
      return Shape::varying();
    bool isSteady = !unsteadyLoads.contains(load);
    return isSteady && (*this)(load->getPointerOperand()).isUniform() ? Shape::uniform() : Shape::varying();
  }
  if (CrossLane kind = crossLaneKind(instruction); kind != CrossLane::None && scope.dimension) {
    bool isUniform = kind == CrossLane::Ballot ||
                     any_of(cast<CallInst>(instruction).args(),
                            [&](const Value* operand) { return (*this)(operand).isUniform(); });
    return isUniform ? Shape::uniform() : Shape::varying();
  }
  if (readsClock(instruction) && scope.dimension) return Shape::uniform();
  if (instruction.mayReadOrWriteMemory()) return Shape::varying();
  return transfer(instruction, *this);
}

bool ShapeAnalysis::markDivergentBranches() {
  bool changed = false;
  for (const BasicBlock& block : analysed) {
    const Value* condition = branchCondition(block);
    if (!condition || (*this)(condition).isUniform()) continue;
    const Instruction* branch = block.getTerminator();
    // Under a mask, other lanes may already have had effects on a path of their own.
    bool isAssumed = mayAssume.contains(&block) && plan.stepOf(&block).hasAllLanes &&
                     isa<BranchInst>(branch) &&
                     (branch->hasMetadata(coherentBranchTag) || isGuard(condition, *this));
    if (!isAssumed) changed |= plan.markDivergent(&block);
  }
  return changed;
}

} // namespace weft::compiler
