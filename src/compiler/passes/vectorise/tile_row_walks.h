#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/pipeline/lowering.h"
#include "compiler/report/decisions.h"

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// If the schedule says so, unrolls the loops in which each work-item reads along a row of its own, as in
/// `a[i * n + k]`. The reads of several iterations then merge into one for each lane, and the vector
/// transposes a tile where it would have gathered. No sum is reordered.
void tileRowWalks(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
