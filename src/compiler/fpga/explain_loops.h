#pragma once

#include "compiler/fpga/memory_accesses.h"
#include "compiler/report/report.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler::fpga {

/// Adds the loops that unrolling has left to the report, with what they carry between iterations.
/// Returns the stores whose results a later iteration may load.
llvm::DenseSet<const Access*> explainLoops(const llvm::LoopInfo& loops, llvm::ScalarEvolution& evolution,
                                           Addresses& addresses, const MemoryAccesses& accesses,
                                           KernelReport& report);

} // namespace weft::compiler::fpga
