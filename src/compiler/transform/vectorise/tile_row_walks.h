#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/report/decisions.h"

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// Finds loops in which each work-item reads along a row of its own, as in `a[i * n + k]`, and asks for them
/// to be unrolled. The reads of several iterations then merge into one for each lane, and the vector
/// transposes a tile where it would have gathered. No sum is reordered. Returns whether there are any;
/// invalidates `shapes`.
bool tileRowWalks(const ShapeAnalysis& shapes, llvm::FunctionAnalysisManager& analyses, Decisions& decisions);

} // namespace weft::compiler
