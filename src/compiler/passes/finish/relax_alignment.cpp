#include "compiler/passes/finish/relax_alignment.h"

#include "compiler/analysis/item_function.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft::compiler {

void relaxAlignment(Function& function, Lowering&) {
  constexpr Align widestElement = Align::Constant<8>();
  auto relaxed = [&](Value* address, Align stated) {
    if (stated <= widestElement) return stated;
    unsigned space = address->getType()->getPointerAddressSpace();
    Align known = space == PrivateSpace || space == LocalSpace
                      ? getKnownAlignment(address, function.getDataLayout())
                      : Align();
    return std::clamp(known, widestElement, stated);
  };
  for (Instruction& access : instructions(function)) {
    if (isa<LoadInst, StoreInst>(access) && !access.hasMetadata(LLVMContext::MD_nontemporal))
      setLoadStoreAlignment(&access,
                            relaxed(getLoadStorePointerOperand(&access), getLoadStoreAlignment(&access)));
    // Copies, fills and masked accesses state theirs on a parameter.
    if (auto* call = dyn_cast<IntrinsicInst>(&access))
      for (const Use& address : call->args())
        if (MaybeAlign stated = call->getParamAlign(address.getOperandNo());
            stated && address->getType()->isPointerTy())
          call->addParamAttr(address.getOperandNo(),
                             Attribute::getWithAlignment(call->getContext(), relaxed(address, *stated)));
  }
}

} // namespace weft::compiler
