#include "compiler/passes/finish/idle_atomics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Returns the block that then holds the update.
BasicBlock* runOnlyIf(Value* condition, AtomicRMWInst& update) {
  Instruction* end = SplitBlockAndInsertIfThen(condition, update.getIterator(), /*Unreachable=*/false);
  update.moveBefore(end->getIterator());
  return end->getParent();
}

/// Where the result is used, the line has to be fetched anyway.
void skipIfZero(AtomicRMWInst& update) {
  if (!update.use_empty() || isa<Constant>(update.getValOperand())) return;
  IRBuilder<> builder(&update);
  runOnlyIf(builder.CreateIsNotNull(builder.CreateFreeze(update.getValOperand())), update);
}

/// The update then takes effect at the load, and returns what that read.
void skipIfUnchanged(AtomicRMWInst& update) {
  IRBuilder<> builder(&update);
  LoadInst* seen = builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  seen->setAtomic(update.getOrdering(), update.getSyncScopeID());
  Value* wanted = buildAtomicRMWValue(update.getOperation(), builder, seen, update.getValOperand());
  BasicBlock* updating = runOnlyIf(builder.CreateFreeze(builder.CreateICmpNE(wanted, seen)), update);
  if (update.use_empty()) return;
  builder.SetInsertPoint(updating->getSingleSuccessor()->begin());
  PHINode* result = builder.CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(result);
  result->addIncoming(seen, seen->getParent());
  result->addIncoming(&update, updating);
}

} // namespace

void skipIdleAtomics(Function& entry, Lowering&) {
  SmallVector<AtomicRMWInst*> updates;
  for (Instruction& instruction : instructions(entry))
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction);
        update && update->getOrdering() == AtomicOrdering::Monotonic && !update->isVolatile())
      updates.push_back(update);
  // From the last, so that each split moves few instructions.
  for (AtomicRMWInst* update : reverse(updates)) {
    switch (update->getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
    case AtomicRMWInst::Xor: skipIfZero(*update); break;
    case AtomicRMWInst::And:
    case AtomicRMWInst::Or:
    case AtomicRMWInst::Min:
    case AtomicRMWInst::Max:
    case AtomicRMWInst::UMin:
    case AtomicRMWInst::UMax: skipIfUnchanged(*update); break;
    default: break;
    }
  }
}

} // namespace weft::compiler
