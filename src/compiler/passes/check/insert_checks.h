#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"
#include "image/image.h"

namespace weft::compiler {

/// Tests every access against the bounds of its object, and turns one that fails towards harmless memory.
/// Accesses to local memory are also stamped. Fills in `code.checked`.
/// Requires: calls other than those of routines are inlined, by way of `simplifyKeepingFaults`.
/// Ensures: the calls of `analysis/checks.h` are there, but do not yet say which work-item makes them.
void insertChecks(Kernel& kernel, Lowering& lowering);

/// Adds a place to `code.checked.sites`, and returns its index.
uint32_t addCheckedSite(const llvm::DebugLoc& location, image::KernelCode& code);

} // namespace weft::compiler
