#include "compiler/transform/finish/relax_alignment.h"

#include "compiler/analysis/item_function.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {

void relaxAlignment(Function& function) {
  auto relaxed = [](const Value* address, Align stated) {
    unsigned space = address->getType()->getPointerAddressSpace();
    return space == PrivateSpace || space == LocalSpace ? stated : std::min(stated, Align(8));
  };
  for (Instruction& access : instructions(function)) {
    if (isa<LoadInst, StoreInst>(access) && !access.hasMetadata(LLVMContext::MD_nontemporal))
      setLoadStoreAlignment(&access,
                            relaxed(getLoadStorePointerOperand(&access), getLoadStoreAlignment(&access)));
    if (auto* bulk = dyn_cast<MemIntrinsic>(&access))
      bulk->setDestAlignment(relaxed(bulk->getRawDest(), bulk->getDestAlign().valueOrOne()));
    if (auto* copy = dyn_cast<MemTransferInst>(&access))
      copy->setSourceAlignment(relaxed(copy->getRawSource(), copy->getSourceAlign().valueOrOne()));
  }
}

} // namespace weft::compiler
