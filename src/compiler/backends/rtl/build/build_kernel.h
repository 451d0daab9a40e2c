#pragma once

#include "compiler/backends/rtl/build/kernel_context.h"

namespace weft::compiler::rtl {

/// Divides the kernel into pipelines, and fills in the context's hardware. A nest becomes one pipeline if
/// that costs its inner loops neither their interval nor their clock.
llvm::Error buildKernel(KernelContext& context, const std::vector<image::Channel>& channels);

} // namespace weft::compiler::rtl
