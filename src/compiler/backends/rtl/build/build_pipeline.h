#pragma once

#include "compiler/backends/rtl/build/kernel_context.h"

namespace weft::compiler::rtl {

/// Builds and schedules the region. The index of each `Exit` is the position of a block.
llvm::Expected<Pipeline> buildPipeline(const Region& region, KernelContext& context);

} // namespace weft::compiler::rtl
