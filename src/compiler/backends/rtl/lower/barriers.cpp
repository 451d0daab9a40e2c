#include "compiler/backends/rtl/lower/barriers.h"

#include "compiler/analysis/item_function.h"
#include "compiler/backends/rtl/lower/launch_values.h"
#include "compiler/backends/rtl/lower/uniformity.h"
#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// The longest chain of operations that is computed again rather than kept.
constexpr unsigned deepestRepeat = 6;

bool repeatsChannel(const Loop& loop) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& call) {
      StringRef name = calleeName(call);
      return any_of(ArrayRef<StringRef>{primitive::takePrefix, primitive::givePrefix,
                                        primitive::tryTakePrefix, primitive::tryGivePrefix},
                    [&](StringRef prefix) { return name.starts_with(prefix); }) &&
             loop.isLoopInvariant(call.getOperand(0));
    });
  });
}

BasicBlock* blockOf(const Use& use) {
  auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
}

bool crossesBarrier(const Instruction& value, const SmallPtrSetImpl<BasicBlock*>& starts) {
  SmallVector<BasicBlock*> pending(map_range(value.uses(), blockOf));
  SmallPtrSet<BasicBlock*, 16> seen;
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (block == value.getParent() || !seen.insert(block).second) continue;
    if (starts.contains(block)) return true;
    append_range(pending, predecessors(block));
  }
  return false;
}

bool isCheapToRepeat(const Value* value, unsigned depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || isa<AllocaInst>(value)) return true;
  bool isCheap =
      isLaunchQuery(*instruction) || calleeName(*instruction).starts_with(primitive::controlPrefix) ||
      (isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst>(value) && !instruction->isIntDivRem() &&
       value->getType()->isIntOrPtrTy() && !instruction->getOperand(0)->getType()->isFPOrFPVectorTy());
  return isCheap && depth < deepestRepeat &&
         all_of(
             instruction->operand_values(),
             [&](const Value* operand) { return isCheapToRepeat(operand, depth + 1); });
}

Value* repeatIn(BasicBlock& block, Value* value) {
  auto* original = dyn_cast<Instruction>(value);
  if (!original || isa<AllocaInst>(value)) return value;
  Instruction* copy = original->clone();
  copy->setName(original->getName());
  copy->insertBefore(block.getFirstInsertionPt());
  for (Use& operand : copy->operands()) operand.set(repeatIn(block, operand));
  return copy;
}

/// A pointer that went through memory no longer says which variable it leads to, so its subscripts go
/// instead.
void repeatPointer(Value* pointer, const SmallPtrSetImpl<BasicBlock*>& starts) {
  if (!isa<GetElementPtrInst, AddrSpaceCastInst>(pointer) ||
      pointer->getType()->getPointerAddressSpace() == GlobalSpace)
    return;
  auto* step = cast<Instruction>(pointer);
  if (!crossesBarrier(*step, starts)) return;
  for (Use& use : make_early_inc_range(step->uses())) {
    if (blockOf(use) == step->getParent()) continue;
    auto* user = cast<Instruction>(use.getUser());
    Instruction* copy = step->clone();
    copy->insertBefore((isa<PHINode>(user) ? blockOf(use)->getTerminator() : user)->getIterator());
    use.set(copy);
  }
  repeatPointer(step->getOperand(0), starts);
}

} // namespace

void interchangeWithItems(Function& kernel, Optimiser& optimiser, bool forSpeed, bool forLanes) {
  FunctionAnalysisManager& analyses = optimiser.analyses();
  Uniformity group(kernel, analyses.getResult<PostDominatorTreeAnalysis>(kernel));
  FunctionCallee barrier =
      kernel.getParent()->getOrInsertFunction(primitive::barrier, Type::getVoidTy(kernel.getContext()));
  for (Loop* loop : analyses.getResult<LoopAnalysis>(kernel).getLoopsInPreorder()) {
    BasicBlock* header = loop->getHeader();
    bool carriesFloat =
        any_of(header->phis(), [](const PHINode& phi) { return phi.getType()->isFPOrFPVectorTy(); });
    bool hasBarrier =
        any_of(loop->blocks(), [](const BasicBlock* block) { return any_of(*block, isBarrier); });
    if (group.runsAlike(*header) &&
        (repeatsChannel(*loop) || (!hasBarrier && (forLanes || (forSpeed && carriesFloat)))))
      IRBuilder<>(&*header->getFirstInsertionPt()).CreateCall(barrier);
  }
  optimiser.forget(kernel);
}

BarrierCuts cutAtBarriers(Function& kernel, Optimiser& optimiser) {
  BarrierCuts cuts;
  for (Instruction* barrier :
       to_vector(make_pointer_range(make_filter_range(instructions(kernel), isBarrier)))) {
    cuts.starts.push_back(SplitBlock(barrier->getParent(), barrier));
    barrier->eraseFromParent();
  }
  if (cuts.starts.empty()) return cuts;
  SmallPtrSet<BasicBlock*, 8> starts(from_range, cuts.starts);
  for (Instruction* value : to_vector(make_pointer_range(instructions(kernel)))) repeatPointer(value, starts);
  optimiser.forget(kernel);
  Uniformity group(kernel, optimiser.analyses().getResult<PostDominatorTreeAnalysis>(kernel));
  cuts.mayLoseItems = any_of(cuts.starts, [&](const BasicBlock* start) { return !group.runsAlike(*start); });
  SmallVector<Instruction*> cheap;
  SmallVector<std::pair<Instruction*, bool>> kept;
  for (Instruction& value : instructions(kernel)) {
    if (isa<AllocaInst>(value) || !crossesBarrier(value, starts)) continue;
    if (isCheapToRepeat(&value))
      cheap.push_back(&value);
    else
      kept.emplace_back(&value, group.isShared(value));
  }
  for (Instruction* value : cheap)
    for (Use& use : make_early_inc_range(value->uses()))
      if (blockOf(use) != value->getParent()) use.set(repeatIn(*blockOf(use), value));
  for (auto [value, isShared] : kept) {
    AllocaInst* variable = DemoteRegToStack(*value);
    variable->setName(value->getName());
    (isShared ? cuts.shared : cuts.own).push_back(variable);
  }
  optimiser.forget(kernel);
  return cuts;
}

} // namespace weft::compiler::rtl
