#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Marks a function whose calls are to stay.
constexpr llvm::StringLiteral outOfLineTag = "weft.out-of-line";

/// Inlines every call that the kernels make, callees first, and runs `simplify` once on each function that
/// they reach, after inlining into it. Fails on recursion, which OpenCL forbids.
/// Ensures: the kernels call only declarations, routines, and functions with that mark.
llvm::Error inlineCalls(llvm::ArrayRef<llvm::Function*> kernels,
                        llvm::function_ref<void(llvm::Function&)> simplify);

/// LLVM's passes that tidy each function once its calls are inlined.
constexpr llvm::StringLiteral afterInlining = "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg";

/// The same as a pass. In checked code it leaves the faults in.
llvm::Error inlineAllCalls(Lowering& lowering);

} // namespace weft::compiler
