#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"
#include "compiler/report/decisions.h"
#include "image/image.h"

namespace weft::compiler {

/// Cuts an item function at its barriers into regions that each run once for each work-item. A work-item that
/// returns early takes no part in later regions, as on a GPU.
/// In checked code, a barrier that only part of a group reaches is reported.
/// Requires: private memory is laid out.
/// Ensures: no barrier remains; values that cross one are recomputed, or kept in the context or the state.
/// The item function has become the only region, or is erased.
void splitBarriers(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
