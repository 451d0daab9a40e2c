// The entry points of `abi/gpu.h`.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Adds the second entry point, in which a thread runs several work-items, if the kernel gains from one.
void addCoarseEntryPoint(Kernel& kernel, Lowering& lowering);

/// Builds the first, with the item function inlined.
void buildGpuEntryPoint(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
