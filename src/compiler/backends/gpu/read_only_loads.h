#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Marks the loads that nothing can change during a launch, which then go through the read-only cache.
void markReadOnlyLoads(Kernel& kernel, Lowering&);

} // namespace weft::compiler
