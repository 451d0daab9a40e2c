#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Stops the back end from relying on the alignment of vectors in buffers. Applications pass host memory that
/// is aligned only to its elements, and unaligned instructions cost nothing where the data is aligned.
void relaxAlignment(llvm::Function& function);

} // namespace weft::compiler
