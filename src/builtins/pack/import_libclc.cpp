#include "builtins/library_file.h"
#include "builtins/pack/pack.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace weft::builtins {
namespace {

constexpr unsigned spirConstantSpace = 2;

/// libclc indexes tables with conversions that overflow for huge arguments, which would be poison here. This
/// clamps them with selections, since x86 does `llvm.fptosi.sat` an element at a time.
void clampConversions(Function& function) {
  for (Instruction& conversion : instructions(function)) {
    if (!isa<FPToSIInst>(conversion)) continue;
    IRBuilder<> builder(&conversion);
    Value* value = conversion.getOperand(0);
    Type* type = value->getType();
    APFloat limit(type->getScalarType()->getFltSemantics());
    limit.convertFromAPInt(APInt::getSignedMaxValue(conversion.getType()->getScalarSizeInBits()), true,
                           APFloat::rmTowardZero);
    Constant* high = ConstantFP::get(type, limit);
    Constant* low = ConstantFP::get(type, -limit);
    value = builder.CreateSelect(builder.CreateFCmpORD(value, value), value, ConstantFP::getZero(type));
    value = builder.CreateSelect(builder.CreateFCmpOLT(value, high), value, high);
    conversion.setOperand(0, builder.CreateSelect(builder.CreateFCmpOGT(value, low), value, low));
  }
}

void retypeDerivedPointers(Value& pointer) {
  for (User* user : pointer.users()) {
    if (!user->getType()->isPointerTy() || user->getType() == pointer.getType()) continue;
    user->mutateType(pointer.getType());
    retypeDerivedPointers(*user);
  }
}

/// NVPTX numbers constant memory as SPIR numbers the generic address space.
void moveToConstantSpace(GlobalVariable& table) {
  convertUsersOfConstantsToInstructions({&table});
  table.removeDeadConstantUsers();
  table.mutateType(PointerType::get(table.getContext(), spirConstantSpace));
  retypeDerivedPointers(table);
}

} // namespace

Error importLibclc(Module& library, std::unique_ptr<Module> libclc) {
  libclc->setTargetTriple(library.getTargetTriple());
  libclc->setDataLayout(library.getDataLayout());
  for (Function& function : *libclc)
    if (!function.isDeclaration()) function.setLinkage(GlobalValue::InternalLinkage);

  for (Function& declaration : library) {
    auto [name, parameters] = splitMangledName(declaration.getName());
    if (!name.consume_front("libclc_")) continue;
    Function* original = libclc->getFunction(("_Z" + Twine(name.size()) + name + parameters).str());
    if (!original || original->getFunctionType() != declaration.getFunctionType())
      return createStringError("libclc has nothing for " + declaration.getName());
    original->setName(declaration.getName());
    original->setLinkage(GlobalValue::ExternalLinkage);
  }

  SmallPtrSet<GlobalValue*, 0> own;
  for (GlobalValue& value : library.global_values())
    if (!value.isDeclaration()) own.insert(&value);
  if (Linker::linkModules(library, std::move(libclc), Linker::LinkOnlyNeeded))
    return createStringError("cannot link libclc");

  for (GlobalVariable& table : library.globals())
    if (!own.contains(&table)) moveToConstantSpace(table);
  for (Function& function : library) {
    if (function.isDeclaration() || own.contains(&function)) continue;
    clampConversions(function);
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setCallingConv(CallingConv::SPIR_FUNC);
    for (User* user : function.users()) cast<CallInst>(user)->setCallingConv(CallingConv::SPIR_FUNC);
  }
  return Error::success();
}

} // namespace weft::builtins
