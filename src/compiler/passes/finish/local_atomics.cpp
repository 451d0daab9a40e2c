#include "compiler/passes/finish/local_atomics.h"

#include "compiler/analysis/item_function.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft::compiler {

void lowerLocalAtomics(Function& entry, Lowering&) {

  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (update->getPointerAddressSpace() == LocalSpace) lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (exchange->getPointerAddressSpace() == LocalSpace) lowerAtomicCmpXchgInst(exchange);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      if (store->getPointerAddressSpace() == LocalSpace) store->setAtomic(AtomicOrdering::NotAtomic);
    }
  }
}

} // namespace weft::compiler
