#include "compiler/common/retype.h"

#include "compiler/common/address_space.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class TypeLowering final : public ValueMapTypeRemapper {
public:
  explicit TypeLowering(function_ref<Type*(Type*)> replacement) : replacement(replacement) {}

  Type* remapType(Type* type) override {
    if (Type* known = lowered.lookup(type)) return known;
    Type* result = lower(type);
    return lowered[type] = result;
  }

private:
  Type* lower(Type* type) {
    if (Type* replaced = replacement(type)) return replaced;
    auto parts = to_vector(map_range(type->subtypes(), [&](Type* part) { return remapType(part); }));
    if (equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return ArrayType::get(parts.front(), type->getArrayNumElements());
    if (auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts.front(), vector);
    if (type->isFunctionTy())
      return FunctionType::get(parts.front(), ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

  function_ref<Type*(Type*)> replacement;
  DenseMap<Type*, Type*> lowered;
};

/// A function's type is fixed, so its body moves to a new one.
void retype(Function& old, FunctionType* type) {
  Function* function = Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->takeName(&old);
  function->updateAfterNameChange(); // an intrinsic is known by its name
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->setComdat(old.getComdat());
  function->stealArgumentListFrom(old);
  function->splice(function->begin(), &old);
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
}

/// A constant cast from one address space to the same one cannot be made, even for a moment.
class ConstantCasts final : public ValueMaterializer {
public:
  ConstantCasts(ValueToValueMapTy& values, TypeLowering& types) : values(values), types(types) {}

  Constant* map(Constant* constant) {
    return MapValue(constant, values, RF_NoModuleLevelChanges, &types, this);
  }

  Value* materialize(Value* value) override {
    auto* conversion = dyn_cast<ConstantExpr>(value);
    if (!conversion || conversion->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    // No back end can write this cast into a variable's first value.
    if (conversion->getOperand(0)->isNullValue() && value->getType()->getPointerAddressSpace() != LocalSpace)
      return Constant::getNullValue(types.remapType(value->getType()));
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(map(conversion->getOperand(0)),
                                                          types.remapType(value->getType()));
  }

private:
  ValueToValueMapTy& values;
  TypeLowering& types;
};

} // namespace

void replaceTypes(Module& module, function_ref<Type*(Type*)> replacement) {
  TypeLowering types(replacement);
  ValueToValueMapTy values;
  ConstantCasts casts(values, types);
  for (Function& function : make_early_inc_range(module)) {
    auto* type = cast<FunctionType>(types.remapType(function.getFunctionType()));
    if (type != function.getFunctionType()) retype(function, type);
  }
  SmallVector<GlobalVariable*> replaced;
  auto originals = to_vector(make_pointer_range(module.globals()));
  for (GlobalVariable* old : originals) {
    Type* type = types.remapType(old->getValueType());
    unsigned space = types.remapType(old->getType())->getPointerAddressSpace();
    if (type == old->getValueType() && space == old->getAddressSpace()) continue;
    auto* variable = new GlobalVariable(module, type, old->isConstant(), old->getLinkage(), nullptr, "", old,
                                        GlobalValue::NotThreadLocal, space);
    variable->copyAttributesFrom(old);
    variable->takeName(old);
    values[replaced.emplace_back(old)] = variable;
  }
  for (GlobalVariable* old : originals)
    if (old->hasInitializer())
      cast<GlobalVariable>(casts.map(old))->setInitializer(casts.map(old->getInitializer()));

  for (Function& function : module) {
    RemapFunction(function, values, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, &types, &casts);
    for (Instruction& conversion : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(conversion) || conversion.getType() != conversion.getOperand(0)->getType())
        continue;
      conversion.replaceAllUsesWith(conversion.getOperand(0));
      conversion.eraseFromParent();
    }
  }
  values.clear();
  for (GlobalVariable* old : replaced) old->setInitializer(nullptr);
  for (GlobalVariable* old : replaced) old->eraseFromParent();
  for (Function& function : make_early_inc_range(module)) {
    if (std::optional<Function*> renamed =
            function.isIntrinsic() ? Intrinsic::remangleIntrinsicFunction(&function) : std::nullopt) {
      function.replaceAllUsesWith(*renamed);
      function.eraseFromParent();
    }
  }
}

} // namespace weft::compiler
