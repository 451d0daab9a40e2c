#pragma once

#include "compiler/pipeline/pipeline.h"

namespace weft::compiler {

/// The prefix of the built-in functions that take others' places on a GPU.
constexpr llvm::StringLiteral gpuOverlay = "gpu_";

/// As `cpuPipeline`, for the entry points of `abi/gpu.h`. The library was linked with `gpuOverlay`.
llvm::ArrayRef<NamedPass> gpuPipeline();

} // namespace weft::compiler
