#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// For an instruction that takes only whole registers, of 4 to `mostLanes` elements. Applies `operation` to
/// each register's worth of `operands`, which are scalars or vectors of one length, and joins the results.
llvm::Value* byRegisters(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> operands,
                         unsigned mostLanes,
                         llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> operation);

} // namespace weft::compiler
