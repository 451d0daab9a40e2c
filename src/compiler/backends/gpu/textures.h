#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Notes which textures each kernel needs, and turns its filters into instructions.
llvm::Error lowerTextures(Lowering& lowering);

} // namespace weft::compiler
