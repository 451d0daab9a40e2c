// Channels, as calls of the FPGA device.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Numbers the channels of `compiler/common/fpga_dialect.h`, lists them in the native code, and turns the
/// dialect's calls into the imports of `abi/cpu.h`.
llvm::Error lowerChannels(Lowering& lowering);

/// Finds out whether the kernel has to run as a fibre of the FPGA device. If so it stays scalar, runs in the
/// order of ids, and tells the device the place of each call on a blocking pipe.
llvm::Error findFibre(Kernel& kernel, Lowering& lowering);

/// Makes a loop that waits for memory to change let other kernels run. Puts a barrier in each loop that all
/// work-items run alike and that keeps using one channel, so that all do one iteration before any does the
/// next, as in a pipeline.
void paceFibre(Kernel& kernel, Lowering& lowering);

/// Checks that no two kernels read one channel, or write it.
llvm::Error checkChannelEnds(Lowering& lowering);

} // namespace weft::compiler
