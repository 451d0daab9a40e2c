// Local memory can leave a multiprocessor fewer warps than it has schedulers. Warps that are part empty then
// run side by side, and each has fewer conflicts over banks.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Sets `GpuCode::spreadThreads` for such a kernel, if its work-items cannot tell who shares their warp.
/// Requires: its primitives are lowered.
void spreadGroups(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
