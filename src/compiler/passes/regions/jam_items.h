#pragma once

#include "compiler/analysis/shape_analysis.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// A later work-item's form of each value that differs from the first one's.
using JammedItem = llvm::DenseMap<llvm::Value*, llvm::Value*>;

/// Makes the function of `across` run `count` work-items along its dimension, instruction by instruction.
/// What they have in common is done once. It calls `primitive::giveUp` where they may disagree on a guard.
/// `offsetIds` gives the ids of the work-item with some number, from 1 on. Returns those work-items.
/// Requires: they take the same path, apart from guards, and have no private memory.
std::vector<JammedItem>
jamItems(const ShapeAnalysis& across, unsigned count,
         llvm::function_ref<void(llvm::IRBuilder<>&, uint64_t number, JammedItem&)> offsetIds);

} // namespace weft::compiler
