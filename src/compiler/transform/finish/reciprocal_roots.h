// The primitive `rsqrt` of floats, which may be off by 2 ULP and so need not wait for the divider.
#pragma once

#include "compiler/analysis/costs.h"

namespace weft::compiler {

/// Makes each call a square root and a division.
void divideForReciprocalRoots(llvm::Function& function);

/// Makes each call a refinement of the CPU's estimate, with the same result at every vector width.
/// Requires: `unit.hasRootEstimate`.
void refineReciprocalRoots(llvm::Function& function, const VectorUnit& unit);

} // namespace weft::compiler
