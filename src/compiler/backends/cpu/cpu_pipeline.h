#pragma once

#include "compiler/pipeline/pipeline.h"

namespace weft::compiler {

/// The passes that replace kernels by optimised `abi::KernelEntry` functions, ready for code generation.
/// Requires: the module has the machine's triple and data layout, and the built-in library is linked in, so
/// that it declares nothing but LLVM's intrinsics and primitives. Address spaces are numbered as in SPIR.
llvm::ArrayRef<NamedPass> cpuPipeline();

} // namespace weft::compiler
