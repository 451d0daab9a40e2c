#pragma once

#include "compiler/report/decisions.h"
#include "compiler/schedule/costs.h"

namespace weft::compiler {

/// Reports the accesses, the divergence and the slow operations of a region that runs `width` lanes.
/// `shapes` is the analysis from which its code is made.
void explainRegion(const ShapeAnalysis& shapes, const CostModel& costs, unsigned number, unsigned width,
                   Decisions& decisions);

} // namespace weft::compiler
