// The primitive `rsqrt` of floats, which may be off by 2 ULP and so need not wait for the divider.
#pragma once

#include "compiler/analysis/vector_unit.h"
#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Where the CPU has no estimate, makes each call a square root and a division.
void divideForReciprocalRoots(llvm::Function& function, Lowering& lowering);

/// Where it has, makes each call a refinement of that, with the same result at every vector width.
void refineReciprocalRoots(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
