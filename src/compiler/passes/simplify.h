// The runs of LLVM's own passes in a CPU's pipeline.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Before vectorising there is no jump threading, unswitching or widening of indices: they spoil shapes.
void simplifyKernel(Kernel& kernel, Lowering& lowering);
/// Once loops are unrolled: removes repeated loads and dead stores.
void hoistInvariants(Kernel& kernel, Lowering& lowering);
void removeRedundancy(Kernel& kernel, Lowering& lowering);
/// As `normalise`.
void normaliseKernel(Kernel& kernel, Lowering& lowering);

/// Gives the loops of scalar regions what was held back for fear of hiding strides, while the parameters still say
/// what cannot alias.
/// Ensures: such regions are in the form that `normalise` ensures.
void simplifyScalarLoops(Kernel& kernel, Lowering& lowering);

/// These two first verify what Weft's passes have made.
void simplifyRegions(Kernel& kernel, Lowering& lowering);
void simplifyBodies(Kernel& kernel, Lowering& lowering);

/// Hoists what the loops over work-items share. LLVM's vectorisers then get the regions that stayed scalar.
void simplifyEntry(Kernel& kernel, Lowering& lowering);

/// Drops all that no entry point reaches, and gives the rest C's calling convention.
llvm::Error dropUnused(Lowering& lowering);

} // namespace weft::compiler
