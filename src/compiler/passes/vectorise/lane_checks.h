#pragma once

#include "compiler/passes/vectorise/lane_values.h"

namespace weft::compiler {

/// Emits one of the calls of `analysis/checks.h`: a quick test for the whole vector, and a call for each lane
/// only if that fails.
void emitCheck(llvm::CallInst& check, llvm::Value* mask, const ShapeAnalysis& shapes, LaneValues& values,
               LaneBuilder& builder);

} // namespace weft::compiler
