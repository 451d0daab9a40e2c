#include "compiler/backends/gpu/local_pointers.h"

#include "compiler/common/address_space.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool holdsLocalPointer(Type* type) {
  return type->isPointerTy() ? type->getPointerAddressSpace() == LocalSpace
                             : any_of(type->subtypes(), holdsLocalPointer);
}

Type* asBytes(Type* type, const DataLayout& layout) {
  return ArrayType::get(Type::getInt8Ty(type->getContext()), layout.getTypeAllocSize(type));
}

/// For a function or a call.
template <class Holder>
void resizeCopiedArguments(Holder& holder, const DataLayout& layout) {
  for (unsigned index = 0; index < holder.arg_size(); ++index)
    if (Type* type = holder.getParamByValType(index); type && holdsLocalPointer(type))
      holder.addParamAttr(index, Attribute::getWithByValType(type->getContext(), asBytes(type, layout)));
}

void adapt(Instruction& instruction, const DataLayout& layout) {
  LLVMContext& context = instruction.getContext();
  Constant* zero = ConstantPointerNull::get(PointerType::get(context, LocalSpace));
  Constant* generic = ConstantPointerNull::get(PointerType::get(context, GenericSpace));
  instruction.replaceUsesOfWith(zero, ConstantExpr::getAddrSpaceCast(generic, zero->getType()));

  if (auto* call = dyn_cast<CallBase>(&instruction)) resizeCopiedArguments(*call, layout);
  if (auto* variable = dyn_cast<AllocaInst>(&instruction);
      variable && holdsLocalPointer(variable->getAllocatedType()))
    variable->setAllocatedType(asBytes(variable->getAllocatedType(), layout));
  if (auto* element = dyn_cast<GetElementPtrInst>(&instruction);
      element && holdsLocalPointer(element->getSourceElementType())) {
    IRBuilder<> builder(element);
    element->replaceAllUsesWith(
        builder.CreatePtrAdd(element->getPointerOperand(), emitGEPOffset(&builder, layout, element)));
    element->eraseFromParent();
  }
}

} // namespace

void adaptLocalPointers(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != LocalSpace || !holdsLocalPointer(variable.getValueType())) continue;
    convertUsersOfConstantsToInstructions(&variable);
    variable.replaceInitializer(UndefValue::get(asBytes(variable.getValueType(), layout)));
  }
  for (Function& function : module) {
    resizeCopiedArguments(function, layout);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) adapt(instruction, layout);
  }
}

} // namespace weft::compiler
