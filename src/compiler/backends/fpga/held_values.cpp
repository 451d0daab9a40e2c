#include "compiler/backends/fpga/held_values.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

void hold(IRBuilder<>& builder, Value* address, Type* type) {
  if (type->isAggregateType()) {
    for (unsigned index :
         seq<unsigned>(type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements()))
      hold(builder, builder.CreateConstInBoundsGEP2_32(type, address, 0, index),
           GetElementPtrInst::getTypeAtIndex(type, index));
    return;
  }
  // Other pointers choose a memory when the design is built, so they must stay in plain sight.
  if (type->isTargetExtTy() || (type->isPointerTy() && type->getPointerAddressSpace() != GlobalSpace)) return;
  std::string name(primitive::heldPrefix);
  raw_string_ostream(name) << *type;
  auto* held = cast<Function>(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type, type).getCallee());
  // With an effect, two registers of one value stay two.
  held->setOnlyAccessesInaccessibleMemory();
  held->setDoesNotThrow();
  held->setWillReturn();
  if (type->isPointerTy()) held->addParamAttr(0, Attribute::Returned);
  builder.CreateAlignedStore(
      builder.CreateCall(held, builder.CreateAlignedLoad(type, address, Align()), "held"), address, Align());
}

} // namespace

void holdValues(Module& module) {
  Function* hint = module.getFunction(primitive::fpgaRegister);
  if (!hint) return;
  for (User* call : make_early_inc_range(hint->users())) {
    IRBuilder<> builder(cast<Instruction>(call));
    if (auto* variable = dyn_cast<AllocaInst>(call->getOperand(0)->stripPointerCasts()))
      hold(builder, variable, variable->getAllocatedType());
    cast<Instruction>(call)->eraseFromParent();
  }
}

bool isHeld(const Instruction& instruction) {
  return calleeName(instruction).starts_with(primitive::heldPrefix);
}

} // namespace weft::compiler::fpga
