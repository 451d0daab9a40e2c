#pragma once

#include "compiler/backends/spirv/binary.h"

#include <llvm/IR/Module.h>

namespace weft::compiler::spirv {

/// Marks the kernel that runs the constructors of a program's variables.
constexpr llvm::StringLiteral initialiserAttribute = "spirv.initialiser";

/// Rewrites a portable module until each instruction matches one of SPIR-V, or has no match at all. It
/// optimises nothing, apart from keeping plain variables in registers.
/// Ensures: built-in functions, intrinsics other than `memcpy`, and atomic accesses are operations; there is
/// at most one edge from a block to a phi; variables come first in a function; constant expressions are only
/// initial values.
void prepareModule(llvm::Module& module, Binary& binary);

} // namespace weft::compiler::spirv
