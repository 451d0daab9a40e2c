// The passes that turn kernels into a GPU's entry points.
#pragma once

#include "compiler/report/decisions.h"
#include "compiler/targets/pipeline.h"

#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// The prefix of the built-in functions that take others' places on a GPU.
constexpr llvm::StringLiteral gpuOverlay = "gpu_";

/// As `lowerForCpu`, for the entry points of `image/gpu_abi.h`. The library was linked with `gpuOverlay`.
llvm::Error lowerForGpu(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels,
                        llvm::TargetMachine& machine, const CodeOptions& options, image::NativeCode& code,
                        Decisions& decisions);

} // namespace weft::compiler
