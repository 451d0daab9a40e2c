// On AMD's GPUs a pointer to local memory has 32 bits, where SPIR's has 64, and 0 is a valid address.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Spells the size of all memory that holds such pointers, and offsets into it, in bytes, since the front end
/// has already done so for `sizeof` and for copies. Makes null pointers the hardware's, and zeros in memory.
/// Requires: the module still has SPIR's layout and address spaces.
void adaptLocalPointers(llvm::Module& module);

} // namespace weft::compiler
