// Static coalescing: which accesses become one load/store unit, and of what kind.
#pragma once

#include "compiler/backends/fpga/memory_accesses.h"
#include "compiler/common/fpga_design.h"

namespace weft::compiler::fpga {

/// Adds the units, the refused merges and the on-chip memories to the design.
/// `awaited` are the stores whose results a later iteration may load.
void findUnits(const MemoryAccesses& accesses, const Addresses& addresses,
               const llvm::DenseSet<const Access*>& awaited, bool hasStrictVolatile, KernelDesign& design);

/// The same merges, as a number for the unit of each access. Any SIMD work-items have accesses of their own.
llvm::DenseMap<const Access*, unsigned> numberUnits(const MemoryAccesses& accesses,
                                                    const Addresses& addresses, bool hasStrictVolatile);

} // namespace weft::compiler::fpga
