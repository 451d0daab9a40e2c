// Prepares kernels that use sub-groups or work-group collectives.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Gives the work-group collectives of a kernel their `local` variable.
/// Requires: calls are inlined.
void defineGroupAccumulator(Kernel& kernel, Lowering& lowering);

/// Makes each vector of `code.subGroupSize` work-items a sub-group. Unless rows are known to hold whole
/// sub-groups, the group becomes one flat row, and its ids are derived from the place in that. Ensures: with
/// a size of 1 no cross-lane operation remains; otherwise every region must have this width.
void lowerSubGroups(Kernel& kernel, Lowering&);

} // namespace weft::compiler
