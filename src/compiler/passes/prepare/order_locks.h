#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

/// If a loop of the kernel may wait for another work-item, keeps the accesses that its locks protect between
/// their atomic operations. OpenCL 1.2's atomics promise no order, but such locks work
/// elsewhere. So all atomics become sequentially consistent, and `restrict` is forgotten.
/// Requires: no access has been moved yet.
void orderLocks(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
