#pragma once

#include "compiler/backends/spirv/binary.h"

#include <llvm/IR/Function.h>

namespace weft::compiler::spirv {

/// Replaces the intrinsics and atomic instructions that Clang makes for operators and for its own `__builtin`
/// functions, and drops hints. Those that it does not know stay.
void lowerIntrinsics(llvm::Function& function, Binary& binary);

} // namespace weft::compiler::spirv
