#pragma once

#include "compiler/passes/regions/private_uses.h"

namespace weft::compiler {

/// Replaces each `memset` and `memcpy` among the uses by loads and stores of at most `grain` bytes.
void expandBulkAccesses(const Uses& uses, uint64_t grain);

/// Puts byte `offset` of a work-item's variable at `start + offset / grain * pitch + offset % grain`. A
/// routine is passed the address of the grain that its pointer stood for. Requires: `interleavingGrain`
/// allows it, and there is no bulk access.
void interleave(const Uses& uses, uint64_t grain, llvm::Value* start, llvm::Value* pitch);

} // namespace weft::compiler
