// Static coalescing: which accesses become one load/store unit, and of what kind.
#pragma once

#include "compiler/fpga/memory_accesses.h"
#include "compiler/report/report.h"

namespace weft::compiler::fpga {

/// Adds the units, the refused merges and the on-chip memories to the report.
/// `awaited` are the stores whose results a later iteration may load.
void explainUnits(const MemoryAccesses& accesses, const Addresses& addresses,
                  const llvm::DenseSet<const Access*>& awaited, bool hasStrictVolatile, KernelReport& report);

} // namespace weft::compiler::fpga
