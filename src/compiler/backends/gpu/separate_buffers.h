// What follows from pointers that do not overlap: those that are `restrict` or `local`, and all of a variant
// for distinct buffers.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Marks the loads that nothing can change during a launch, which then go through the read-only cache.
void markReadOnlyLoads(Kernel& kernel, Lowering& lowering);

/// Tells LLVM which accesses cannot meet, in a way that holds across barriers and atomic operations.
void separateBuffers(Kernel& kernel, Lowering& lowering);

/// Both, for another item function of the kernel.
void describeBuffers(llvm::Function& item, const Kernel& kernel, const Lowering& lowering);

/// The driver knows nothing of that, and would keep each load behind the stores before it. So this moves
/// stores down past the loads that they cannot meet.
void sinkStores(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
