// Conversions between `float` and `half`, scalar or vector, that use no instruction for `half`.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

llvm::Value* extendHalves(llvm::IRBuilder<>& builder, llvm::Value* halves);
/// To the nearest, and ties to even.
llvm::Value* roundToHalves(llvm::IRBuilder<>& builder, llvm::Value* floats);

} // namespace weft::compiler
