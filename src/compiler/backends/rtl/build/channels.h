// The channels between a system's kernels.
#pragma once

#include "compiler/backends/rtl/build/kernel_context.h"

namespace weft::compiler::rtl {

/// Each has the depth that the source declares.
ChannelNumbers listChannels(const llvm::Module& module, std::vector<image::Channel>& channels);

/// Checks that each has at most one kernel at either end, and gives it the depth of its FIFO.
llvm::Error connectChannels(System& system);

} // namespace weft::compiler::rtl
