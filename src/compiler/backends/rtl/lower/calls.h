// Gives what a kernel calls the few forms that hardware is built from.
#pragma once

#include "image/image.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler::rtl {

/// An error that starts with the instruction's file and line.
llvm::Error refuse(const llvm::Instruction& instruction, const llvm::Twine& what);

llvm::Value* readControl(llvm::IRBuilder<>& builder, uint32_t offset, unsigned bits = 32);

/// Refuses images, pipes and `printf`.
/// Ensures: packets and struct arguments are values, short copies and fills are loads and stores, atomic
/// operations are those of the atomic unit or else loads and stores, and a sub-group is one work-item.
llvm::Error lowerCalls(llvm::Function& kernel, const image::KernelInfo& info);

/// Makes loops of the copies and fills that are left.
void lowerLongCopies(llvm::Function& kernel);

/// Whether work-items may tell each other that memory is ready, or other kernels may.
bool hasGlobalFence(const llvm::Function& kernel);
bool isGlobalFence(const llvm::Instruction& instruction);

} // namespace weft::compiler::rtl
