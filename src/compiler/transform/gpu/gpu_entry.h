#pragma once

#include "compiler/transform/gpu/gpu_operations.h"
#include "compiler/transform/gpu/map_threads.h"
#include "compiler/transform/prepare/make_item_function.h"

namespace weft::compiler {

/// Builds the entry point of `image/gpu_abi.h`, with the item function inlined. With a `coarse` body it is
/// the second entry point, which has no line tables.
llvm::Function* buildGpuEntryPoint(const ItemKernel& kernel, const GpuOperations& operations,
                                   CoarseBody coarse = {});

} // namespace weft::compiler
