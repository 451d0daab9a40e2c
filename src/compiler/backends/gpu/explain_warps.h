#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/pipeline/lowering.h"
#include "compiler/report/decisions.h"

namespace weft::compiler {

/// Reports how the accesses of a warp coalesce or conflict, and where its work-items part.
void explainWarps(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
