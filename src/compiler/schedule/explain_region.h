#pragma once

#include "compiler/report/decisions.h"
#include "compiler/schedule/costs.h"

namespace weft::compiler {

/// Reports the accesses, the divergence and the slow operations of a region that runs `width` lanes.
/// `shapes` is the analysis from which its code is made.
/// It follows the calls of routines.
void explainRegion(const Kernel& kernel, const ShapeAnalysis& region, unsigned number, unsigned width,
                   Lowering& lowering);

} // namespace weft::compiler
