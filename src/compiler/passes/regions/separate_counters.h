#pragma once

#include "compiler/analysis/shape_analysis.h"

namespace weft::compiler {

/// Rewrites each counter that starts at a work-item's own value and steps by a shared amount, in a loop with
/// a barrier, as that start plus a shared counter.
void separateCounters(const ShapeAnalysis& group);

} // namespace weft::compiler
