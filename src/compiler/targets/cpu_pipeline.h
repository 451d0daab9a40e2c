// The passes that turn kernels into a CPU's entry points.
#pragma once

#include "compiler/report/decisions.h"
#include "compiler/targets/pipeline.h"

#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// Replaces the kernels of `module` by optimised `abi::KernelEntry` functions, ready for code generation, and
/// fills in `code.kernels` and `code.imports`. Kernels that are not in `kernels` are dropped.
/// Requires: the module has the machine's triple and data layout, and the built-in library is linked in, so
/// that it declares nothing but LLVM's intrinsics and those of `builtins/primitives.h`. Address spaces are
/// numbered as in SPIR, and kernels still have the `spir_kernel` calling convention.
/// An error is a fault in the user's program, such as recursion, in words for the build log.
llvm::Error lowerForCpu(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels,
                        llvm::TargetMachine& machine, const CodeOptions& options, image::NativeCode& code,
                        Decisions& decisions);

} // namespace weft::compiler
