#pragma once

#include "compiler/backends/fpga/memory_accesses.h"
#include "compiler/common/fpga_design.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler::fpga {

/// Adds the loops that unrolling has left to the design, with what they carry between iterations.
/// Returns the stores whose results a later iteration may load.
llvm::DenseSet<const Access*> findDependences(const llvm::LoopInfo& loops, llvm::ScalarEvolution& evolution,
                                              Addresses& addresses, const MemoryAccesses& accesses,
                                              KernelDesign& design);

} // namespace weft::compiler::fpga
