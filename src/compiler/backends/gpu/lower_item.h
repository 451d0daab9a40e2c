// Turns an item function into a GPU's code.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Programs for NVIDIA's cards take a fence on local memory to keep a warp in step, as it did before `sm_70`.
/// This makes it a barrier for those of the sub-group that reach it, unless they may wait for each other.
void meetAtFences(Kernel& kernel, Lowering& lowering);

/// Tells LLVM the alignment of buffers, and withdraws `restrict` where sub-groups exchange data through them.
void describeArguments(Kernel& kernel, Lowering& lowering);

/// As `GpuOperations::lowerPrimitives`. Fails if the kernel requires another size of sub-group.
llvm::Error lowerGpuPrimitives(Kernel& kernel, Lowering& lowering);

/// The first is the same for all variants, and the second comes when their facts are in the code.
void simplifyForGpu(llvm::Function& item, Lowering& lowering);
void simplifyWithFacts(Kernel& kernel, Lowering& lowering);

/// Fails if the kernel still needs a function of the runtime. Otherwise fills in `kernel.code`.
llvm::Error measureGpuKernel(Kernel& kernel, Lowering& lowering);

/// Drops the functions that have been inlined.
llvm::Error dropInlined(Lowering& lowering);

/// LLVM's `-O3`.
llvm::Error optimiseGpuModule(Lowering& lowering);

/// NVIDIA's driver keeps a loop's counter once for the warp even if threads entered by different ways.
void makeLoopsReducible(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
