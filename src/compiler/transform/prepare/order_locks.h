#pragma once

#include "compiler/transform/optimiser.h"
#include "compiler/transform/prepare/make_item_function.h"

namespace weft::compiler {

/// If a loop of the kernel may wait for another work-item, keeps the accesses that its locks protect between
/// their atomic operations, and returns true. OpenCL 1.2's atomics promise no order, but such locks work
/// elsewhere. So all atomics become sequentially consistent, and `restrict` is forgotten.
/// Requires: no access has been moved yet.
bool orderLocks(ItemKernel& kernel, Optimiser& optimiser);

} // namespace weft::compiler
