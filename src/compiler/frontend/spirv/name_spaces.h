#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// SYCL makes every pointer generic. This finds those that the host passed within a structure, which are
/// global, and answers `to_global` and its like where a pointer's origin is plain.
void nameAddressSpaces(llvm::Function& function);

} // namespace weft::compiler
