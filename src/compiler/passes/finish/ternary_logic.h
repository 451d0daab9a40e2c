#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// With AVX-512, makes one instruction of three or more bitwise operations on three vectors, such as their
/// majority. LLVM's back end joins only two.
void joinTernaryLogic(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
