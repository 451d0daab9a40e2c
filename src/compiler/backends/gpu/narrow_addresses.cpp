#include "compiler/backends/gpu/narrow_addresses.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {

void narrowAddresses(Function& function, Lowering& lowering) {
  if (!lowering.machine.getTargetTriple().isAMDGCN()) return;
  // The back end would do this, and must find nothing left to do.
  lowering.optimiser.run(function, "infer-address-spaces");
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      auto* element = dyn_cast<GetElementPtrInst>(&instruction);
      auto* generic = element ? dyn_cast<AddrSpaceCastOperator>(element->getPointerOperand()) : nullptr;
      if (!generic || function.getDataLayout().getPointerSizeInBits(generic->getSrcAddressSpace()) != 32)
        continue;
      IRBuilder<> builder(element);
      Value* narrow = builder.CreateGEP(element->getSourceElementType(), generic->getPointerOperand(),
                                        to_vector_of<Value*>(element->indices()));
      element->replaceAllUsesWith(builder.CreateAddrSpaceCast(narrow, element->getType()));
      element->eraseFromParent();
    }
  }
}

} // namespace weft::compiler
