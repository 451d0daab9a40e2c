// Loops in which each work-item moves along a row of its own, as in `a[i * n + k]`.
#pragma once

#include "compiler/analysis/shape_analysis.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler {

/// The first address of a load or store that moves on by one element in each iteration. Otherwise null.
const llvm::SCEV* contiguousStart(llvm::Instruction& access, const llvm::Loop& loop,
                                  llvm::ScalarEvolution& evolution);

/// Where the row starts, if this is a load or store whose lanes lie far apart and that moves on by one
/// element in each iteration of `loop`. Otherwise null.
const llvm::SCEV* rowStart(llvm::Instruction& access, const llvm::Loop& loop, const ShapeAnalysis& shapes,
                           llvm::ScalarEvolution& evolution);

/// Whether the loop walks a row, and is so plain that LLVM can fill vectors with its iterations once the
/// work-items run one at a time.
bool vectorisesAlongRow(llvm::Loop& loop, const ShapeAnalysis& shapes, llvm::ScalarEvolution& evolution);

/// Whether LLVM makes good vectors of a scalar work-item's loop: it is as plain as that, or it has a sum that
/// may be reordered and calls no maths function.
bool suitsLlvmVectoriser(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

/// Whether the lanes of a load or store lie far apart, and each moves along a line of scalars or of records
/// in `loop`, forwards or backwards.
bool walksOwnLine(llvm::Instruction& access, const llvm::Loop& loop, const ShapeAnalysis& shapes,
                  llvm::ScalarEvolution& evolution);

/// Whether vectors across the iterations would spend more on gathering and scattering than on arithmetic.
bool isBoundByScatteredAccesses(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

} // namespace weft::compiler
