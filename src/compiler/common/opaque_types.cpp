#include "compiler/common/opaque_types.h"

#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"
#include "compiler/common/retype.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {

void lowerOpaqueTypes(Module& module) {
  replaceTypes(module, [](Type* type) -> Type* {
    return type->isTargetExtTy() ? PointerType::get(type->getContext(), GlobalSpace) : nullptr;
  });
  for (Function& function : make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.getName().contains(primitive::reinterpret)) continue;
    for (User* call : make_early_inc_range(function.users())) {
      call->replaceAllUsesWith(call->getOperand(0));
      cast<Instruction>(call)->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

} // namespace weft::compiler
