#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Gives each region whose schedule has several rows a copy that runs one work-item of each, instruction by
/// instruction. What the rows have in common is done once, so a vector of these is a tile in registers.
void jamRows(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
