#pragma once

#include "compiler/analysis/shape_analysis.h"

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// Merges the loads, or the stores, that one work-item makes to neighbouring elements, such as the fields of
/// a struct, into one access to a short vector. Alone each would be strided or a gather; together they are
/// often consecutive. Returns whether possible aliasing kept any apart; invalidates `shapes`.
bool mergeAccesses(const ShapeAnalysis& shapes, llvm::FunctionAnalysisManager& analyses);

} // namespace weft::compiler
