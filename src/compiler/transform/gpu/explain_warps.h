#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/report/decisions.h"

namespace weft::compiler {

/// Reports how the accesses of a warp coalesce or conflict, and where its work-items part.
void explainWarps(const ShapeAnalysis& shapes, unsigned warpSize, unsigned dimension, Decisions& decisions);

} // namespace weft::compiler
