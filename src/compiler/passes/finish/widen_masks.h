#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// For CPUs without mask registers: makes masks cross blocks as vectors of integers of the size that compares
/// produce and blends read. The back end would otherwise pack and unpack them at every block's edge.
/// Requires: InstCombine, which undoes this, does not run afterwards.
void widenMasks(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
