#include "compiler/frontend/opaque_types.h"

#include "compiler/address_space.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class TypeLowering final : public ValueMapTypeRemapper {
public:
  Type* remapType(Type* type) override {
    if (Type* known = lowered.lookup(type)) return known;
    Type* result = lower(type);
    return lowered[type] = result;
  }

private:
  Type* lower(Type* type) {
    if (type->isTargetExtTy()) return PointerType::get(type->getContext(), GlobalSpace);
    auto parts = to_vector(map_range(type->subtypes(), [&](Type* part) { return remapType(part); }));
    if (equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return ArrayType::get(parts.front(), type->getArrayNumElements());
    if (type->isFunctionTy())
      return FunctionType::get(parts.front(), ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

  DenseMap<Type*, Type*> lowered;
};

/// A function's type is fixed, so its body moves to a new one.
void retype(Function& old, FunctionType* type) {
  Function* function = Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->takeName(&old);
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->setComdat(old.getComdat());
  function->stealArgumentListFrom(old);
  function->splice(function->begin(), &old);
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
}

} // namespace

void lowerOpaqueTypes(Module& module) {
  TypeLowering types;
  ValueToValueMapTy values;
  for (Function& function : make_early_inc_range(module)) {
    auto* type = cast<FunctionType>(types.remapType(function.getFunctionType()));
    if (type != function.getFunctionType()) retype(function, type);
  }
  for (Function& function : module)
    RemapFunction(function, values, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, &types);
  for (Function& function : make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.getName().contains("__weft_reinterpret")) continue;
    for (User* call : make_early_inc_range(function.users())) {
      call->replaceAllUsesWith(call->getOperand(0));
      cast<Instruction>(call)->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

} // namespace weft::compiler
