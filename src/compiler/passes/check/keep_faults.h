// Keeps faults, and the names of what they touch, until the checks are in place.
#pragma once

#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

/// Marks the program's own variables, and gives its accesses the alignment that their types demand.
/// Requires: the built-in library is not yet linked.
void prepareForChecks(llvm::Module& module);
bool isOwnVariable(const llvm::GlobalVariable& variable);

/// Simplifies a function, without dropping the accesses that are plainly out of bounds.
void simplifyKeepingFaults(llvm::Function& function, Optimiser& optimiser);

/// Takes away what hid those accesses from the optimiser.
void revealFaults(llvm::Function& function);

} // namespace weft::compiler
