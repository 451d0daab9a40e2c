#include "compiler/frontend/spirv/name_spaces.h"

#include "compiler/common/address_space.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The loads from a structure, or none if anything else is done with it.
SmallVector<Instruction*> onlyLoadsFrom(Argument& structure) {
  SmallVector<Instruction*> loads;
  SetVector<User*> users(structure.user_begin(), structure.user_end());
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
  for (size_t next = 0; next < users.size(); ++next) {
    if (isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst>(users[next]))
      users.insert_range(users[next]->users());
    else if (!isa<LoadInst>(loads.emplace_back(cast<Instruction>(users[next]))))
      return {};
  }
  return loads;
}

void makeGlobal(Instruction& pointer) {
  Type* generic = PointerType::get(pointer.getContext(), GenericSpace);
  if (pointer.getType() != generic) return;
  IRBuilder<> builder(&pointer);
  Instruction* global = pointer.clone();
  global->mutateType(builder.getPtrTy(GlobalSpace));
  pointer.replaceAllUsesWith(builder.CreateAddrSpaceCast(builder.Insert(global), generic));
}

void answerCast(CallInst& call) {
  unsigned origin = getUnderlyingObject(call.getArgOperand(0), 0)->getType()->getPointerAddressSpace();
  if (origin != call.getType()->getPointerAddressSpace()) return;
  call.replaceAllUsesWith(IRBuilder<>(&call).CreateAddrSpaceCast(call.getArgOperand(0), call.getType()));
  call.eraseFromParent();
}

} // namespace

void nameAddressSpaces(Function& function) {
  for (Argument& argument : function.args()) {
    if (function.getCallingConv() != CallingConv::SPIR_KERNEL || !argument.hasByValAttr()) continue;
    for (Instruction* member : onlyLoadsFrom(argument)) {
      for (User* user : to_vector(member->users()))
        if (auto* pointer = dyn_cast<IntToPtrInst>(user)) makeGlobal(*pointer);
      makeGlobal(*member);
    }
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<CallInst>(&instruction);
        call &&
        is_contained({"__to_global", "__to_local", "__to_private"}, call->getCalledOperand()->getName()))
      answerCast(*call);
}

} // namespace weft::compiler
