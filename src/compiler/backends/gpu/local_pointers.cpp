#include "compiler/backends/gpu/local_pointers.h"

#include "compiler/common/address_space.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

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

/// A constant's local pointers can only be null.
Constant* withWideNulls(Constant* value) {
  Type* type = value->getType();
  if (!holdsLocalPointer(type)) return value;
  if (type->isPointerTy()) return ConstantInt::get(Type::getInt64Ty(type->getContext()), 0);
  SmallVector<Constant*> parts;
  while (Constant* part = value->getAggregateElement(parts.size())) parts.push_back(withWideNulls(part));
  return ConstantStruct::getAnon(type->getContext(), parts,
                                 type->isStructTy() && cast<StructType>(type)->isPacked());
}

bool isLocalPointer(const Value* value) {
  return value->getType()->isPointerTy() && holdsLocalPointer(value->getType());
}

/// The hardware's null is -1, and the front end clears memory to make null pointers. So memory holds each
/// pointer plus one, but for variables that will be registers.
void biasInMemory(Function& function) {
  SmallPtrSet<const Value*, 16> plain;
  for (Instruction& instruction : instructions(function))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && holdsLocalPointer(variable->getAllocatedType()) && isAllocaPromotable(variable))
      plain.insert(variable);
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    if (!isa<LoadInst, StoreInst>(access) || plain.contains(getLoadStorePointerOperand(&access))) continue;
    IRBuilder<> builder(&access);
    if (isa<StoreInst>(access) && isLocalPointer(access.getOperand(0))) {
      access.setOperand(0, builder.CreatePtrAdd(access.getOperand(0), builder.getInt32(1)));
    } else if (isLocalPointer(&access)) {
      Value* stored = builder.Insert(access.clone());
      access.replaceAllUsesWith(builder.CreatePtrAdd(stored, builder.getInt32(-1)));
      access.eraseFromParent();
    }
  }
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
    if (variable.isDeclaration() || !holdsLocalPointer(variable.getValueType())) continue;
    convertUsersOfConstantsToInstructions(&variable);
    variable.replaceInitializer(variable.getAddressSpace() == LocalSpace
                                    ? UndefValue::get(asBytes(variable.getValueType(), layout))
                                    : withWideNulls(variable.getInitializer()));
  }
  for (Function& function : module) {
    resizeCopiedArguments(function, layout);
    biasInMemory(function);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) adapt(instruction, layout);
  }
}

} // namespace weft::compiler
