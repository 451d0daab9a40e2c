#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Turns the reads of the formats that the variant knows into constants, so that the paths of other formats,
/// and the arithmetic of absent channels, fold away. A routine gains if all its calls agree on the format.
/// Requires: calls are inlined, and the kernels still have the source's arguments.
llvm::Error fixImageFormats(Lowering& lowering);

} // namespace weft::compiler
