// The runs of LLVM's own passes in a CPU's pipeline.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Before vectorising there is no jump threading, unswitching or widening of indices: they spoil shapes.
void simplifyItem(llvm::Function& function, Lowering& lowering);
/// Once loops are unrolled: removes repeated loads and dead stores.
void hoistInvariants(llvm::Function& function, Lowering& lowering);
void removeRedundancy(llvm::Function& function, Lowering& lowering);
/// As `normalise`.
void normaliseItem(llvm::Function& function, Lowering& lowering);

/// Gives the loops of scalar regions what was held back for fear of hiding strides, while the parameters
/// still say what cannot alias. Ensures: such regions are in the form that `normalise` ensures.
void simplifyScalarLoops(Kernel& kernel, Lowering& lowering);

/// These two first verify what Weft's passes have made.
void simplifyRegions(Kernel& kernel, Lowering& lowering);
void simplifyBodies(Kernel& kernel, Lowering& lowering);

/// Hoists what the loops over work-items share. LLVM's vectorisers then get the regions that stayed scalar.
void simplifyEntry(Kernel& kernel, Lowering& lowering);

/// The same for routines. Those that are not a vector's now know that they have one lane.
llvm::Error simplifyRoutines(Lowering& lowering);
/// Routines then no longer have the parameters of item functions.
llvm::Error dropUnusedParameters(Lowering& lowering);

/// Drops all that no entry point reaches, and gives the rest C's calling convention.
llvm::Error dropUnused(Lowering& lowering);

} // namespace weft::compiler
