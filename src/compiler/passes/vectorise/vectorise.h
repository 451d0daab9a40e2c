// Turns a region that runs one work-item into one that runs a vector of them.
#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/analysis/vector_unit.h"
#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

struct VectorBody {
  unsigned width;
  /// Only the first `Param::ActiveLanes` lanes hold work-items.
  bool masked;
};

/// Returns a new item function whose ids are those of its first lane. It returns true when it has run them
/// all, or false, having had no effect, when its lanes disagree on a guard that `shapes` assumed uniform.
/// Requires: `shapes` compares neighbours along a dimension, in a function without barriers, and assumes no
/// guards if the body is masked.
llvm::Function* vectorise(const ShapeAnalysis& shapes, Lowering& lowering, VectorBody body);

/// Gives each region the bodies that its schedule asks for.
void vectoriseRegions(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
