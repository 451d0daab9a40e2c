#pragma once

#include "compiler/transform/gpu/gpu_operations.h"
#include "compiler/transform/make_item_function.h"

namespace weft::compiler {

/// Builds the entry point of `image/gpu_abi.h`, with the item function inlined and erased.
llvm::Function* buildGpuEntryPoint(const ItemKernel& kernel, const GpuOperations& operations);

} // namespace weft::compiler
