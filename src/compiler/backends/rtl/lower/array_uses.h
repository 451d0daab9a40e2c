// Private variables that are still in memory.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler::rtl {

inline llvm::SmallVector<llvm::AllocaInst*> arraysOf(llvm::Function& kernel) {
  llvm::SmallVector<llvm::AllocaInst*> arrays;
  for (llvm::Instruction& instruction : kernel.getEntryBlock())
    if (auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) arrays.push_back(array);
  return arrays;
}

/// The plain loads, stores and fills of a private array, each with its address; nothing if anything else
/// uses it, or an address of it is chosen at run time among others.
inline std::optional<llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Value*>>>
accessesOf(llvm::AllocaInst& array) {
  llvm::SmallVector<std::pair<llvm::Instruction*, llvm::Value*>> accesses;
  llvm::SmallVector<llvm::Value*> pending{&array};
  while (!pending.empty()) {
    llvm::Value* address = pending.pop_back_val();
    for (llvm::User* user : address->users()) {
      auto* instruction = llvm::cast<llvm::Instruction>(user);
      if (llvm::isa<llvm::GetElementPtrInst>(user))
        pending.push_back(user);
      else if (llvm::isa<llvm::LoadInst, llvm::MemSetInst>(user) ||
               (llvm::isa<llvm::StoreInst>(user) && user->getOperand(0) != address))
        accesses.emplace_back(instruction, address);
      else
        return std::nullopt;
    }
  }
  return accesses;
}

} // namespace weft::compiler::rtl
