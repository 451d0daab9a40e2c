// Vector forms of the instructions that do not touch memory.
#pragma once

#include "compiler/transform/vectorise/lane_values.h"

namespace weft::compiler {

/// Emits the wide form of `instruction`. Idle lanes may end up as poison, but never trap.
llvm::Value* widenOperation(llvm::Instruction& instruction, llvm::Value* mask, const ShapeAnalysis& shapes,
                            LaneValues& values, LaneBuilder& builder);

/// Whether that wide form needs no loop over the lanes.
bool hasVectorForm(const llvm::Instruction& instruction, const ShapeAnalysis& shapes);

} // namespace weft::compiler
