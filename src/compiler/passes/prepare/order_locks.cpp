#include "compiler/passes/prepare/order_locks.h"

#include "compiler/analysis/routines.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool mayWait(Function& function, Optimiser& optimiser) {
  if (none_of(instructions(function), std::mem_fn(&Instruction::isAtomic))) return false;
  NormalCopy copy(function, optimiser);
  return findSpinWait(LoopInfo(DominatorTree(*copy.function))) != nullptr;
}

void strengthen(Instruction& atomic) {
  constexpr AtomicOrdering strongest = AtomicOrdering::SequentiallyConsistent;
  if (auto* load = dyn_cast<LoadInst>(&atomic)) load->setOrdering(strongest);
  if (auto* store = dyn_cast<StoreInst>(&atomic)) store->setOrdering(strongest);
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) update->setOrdering(strongest);
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&atomic)) exchange->setSuccessOrdering(strongest);
}

} // namespace

void orderLocks(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  if (!mayWait(function, lowering.optimiser)) return;
  // Other runtimes let a work-item wait for one with a lower id.
  kernel.needsOrder = true;
  kernel.forgetRestrict();
  SmallVector<Function*> all = routinesOf(&function);
  all.push_back(&function);
  for (Function* part : all) {
    if (isRoutine(*part))
      for (Argument& parameter : part->args()) parameter.removeAttr(Attribute::NoAlias);
    for (Instruction& instruction : instructions(*part)) {
      instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
      if (instruction.isAtomic()) strengthen(instruction);
    }
  }
}

} // namespace weft::compiler
