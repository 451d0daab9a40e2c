#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// Emits what a call of `primitive::count` does for a vector of `width`, of which `lanes` are live.
void emitCount(llvm::IRBuilder<>& builder, const llvm::Instruction& call, unsigned width, llvm::Value* lanes,
               llvm::Value* isHit);

/// Replaces the calls that the vectoriser has left, which are those of scalar code.
void lowerCounters(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
