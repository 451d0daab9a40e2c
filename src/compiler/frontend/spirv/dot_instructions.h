#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Most translators leave SPIR-V's dot products of bytes as calls of functions named after the instructions.
/// Turns those into calls of OpenCL C's.
void bindDotInstructions(llvm::Module& module);

} // namespace weft::compiler
