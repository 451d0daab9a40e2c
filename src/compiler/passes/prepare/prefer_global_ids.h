#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// If work-items share nothing, rewrites `group id * local size + local id` as a global id, however its terms
/// are spread over sums and addresses. The ids of groups that are known to be narrow are derived from global
/// ids in any case. Both let groups be fused into rows. Requires: InstCombine has run.
void preferGlobalIds(Kernel& kernel, Lowering& lowering);
/// The same, where the variant may not be relied on yet.
void useGlobalIds(Kernel& kernel, Lowering& lowering, bool hasNoOffset);

} // namespace weft::compiler
