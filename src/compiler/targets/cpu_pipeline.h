// The passes that turn kernels into a CPU's entry points.
#pragma once

#include "compiler/report/decisions.h"
#include "image/image.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

struct CodeOptions {
  /// The number of work-items in a vector: 0 lets the compiler choose, and 1 keeps all code scalar.
  unsigned width = 0;
  bool optimise = true;
  image::Variant variant;
};

/// Replaces the primitive `__weft_has_fma`.
void answerFmaQuery(llvm::Module& module, bool hasFma);

/// Whether passes whose time grows faster than the code should leave an entry point alone.
inline bool isHuge(const llvm::Function& entry) { return entry.getInstructionCount() > 8000; }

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
