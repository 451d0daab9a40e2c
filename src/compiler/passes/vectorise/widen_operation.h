// Vector forms of the instructions that do not touch memory.
#pragma once

#include "compiler/passes/vectorise/lane_values.h"

namespace weft::compiler {

/// Emits the wide form of `instruction`. Idle lanes may end up as poison, but never trap.
llvm::Value* widenOperation(llvm::Instruction& instruction, llvm::Value* mask, const ShapeAnalysis& shapes,
                            LaneValues& values, LaneBuilder& builder);

/// Emits an operation of a sub-group, whose work-items are the lanes.
Lanes emitCrossLane(llvm::CallInst& call, llvm::Value* mask, const ShapeAnalysis& shapes, LaneValues& values,
                    LaneBuilder& builder);

/// Whether the wide form of `instruction` needs no loop over the lanes.
bool hasVectorForm(const llvm::Instruction& instruction, const ShapeAnalysis& shapes);

} // namespace weft::compiler
