// From a portable module to what LLVM's back end is given.
#pragma once

#include "compiler/backends/target.h"
#include "compiler/frontend/options.h"

namespace weft::compiler {

/// What holds for all of the code that one request makes.
struct LowerSettings {
  const BuildOptions& options;
  const PassOptions& passes;
  /// As in `CodeOptions`.
  bool wantsAlternatives;
  bool keepsDebugInfo;
};

/// `code` has its variant.
Lowering makeLowering(llvm::Module& module, const Target& target, const LowerSettings& settings,
                      image::NativeCode& code, Decisions& decisions);

/// Makes a portable module a whole program of `kernels`, for the target and the variant.
llvm::Error completeFor(llvm::Module& module, const Target& target, llvm::ArrayRef<image::KernelInfo> kernels,
                        const image::Variant& variant);

/// Runs the target's pipeline, and fills in all of `code` but its variant and its library.
/// Requires: `completeFor` has run, for these kernels or more.
llvm::Error lower(llvm::Module& module, const Target& target, llvm::ArrayRef<image::KernelInfo> kernels,
                  const LowerSettings& settings, image::NativeCode& code, Decisions& decisions);

} // namespace weft::compiler
