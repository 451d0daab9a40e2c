// Prepares kernels that use sub-groups or work-group collectives.
#pragma once

#include "compiler/transform/prepare/make_item_function.h"

namespace weft::compiler {

/// Gives the work-group collectives of a kernel their `local` variable. Returns whether there are any.
/// Requires: calls are inlined.
bool defineGroupAccumulator(llvm::Function& kernel, unsigned words = 1);

bool usesSubGroups(const llvm::Function& function);

/// Makes each vector of `size` work-items a sub-group. Unless rows are known to hold whole sub-groups, the
/// group becomes one flat row, and its ids are derived from the place in that.
/// Ensures: with a size of 1 no cross-lane operation remains; otherwise every region must have this width.
void lowerSubGroups(ItemKernel& kernel, unsigned size);

} // namespace weft::compiler
