#pragma once

#include "compiler/transform/optimiser.h"
#include "image/image.h"

namespace weft::compiler {

/// Tests every access against the bounds of its object, and turns one that fails towards harmless memory.
/// Accesses to local memory are also stamped. Fills in the members of `code` that describe the checks.
/// Requires: calls are inlined, by way of `simplifyKeepingFaults`.
/// Ensures: the calls of `analysis/checks.h` are there, but do not yet say which work-item makes them.
void insertChecks(llvm::Function& kernel, const image::KernelInfo& info, image::KernelCode& code,
                  Optimiser& optimiser);

/// Adds a place to `code.checkedSites`, and returns its index.
uint32_t addCheckedSite(const llvm::DebugLoc& location, image::KernelCode& code);

} // namespace weft::compiler
