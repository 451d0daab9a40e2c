#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Stops the back end from relying on an alignment of vectors that is not proved. Applications pass host
/// memory that is aligned only to its elements, and kernels cast pointers into arrays of bytes. Unaligned
/// instructions cost nothing where the data is aligned.
void relaxAlignment(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
