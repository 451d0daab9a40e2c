// What running several rows at once needs, and what it would gain.
#pragma once

#include "compiler/analysis/shape_analysis.h"

namespace weft::compiler {

/// `along` compares the lanes of a row, and `across` one row with the next. Both assume guards. Rows can be
/// jammed if they take the same path, apart from guards that all lanes reach, and have no private memory.
bool canJam(const ShapeAnalysis& along, const ShapeAnalysis& across);

/// Whether the load is in a loop, differs between lanes, and is the same for every row.
bool isSharedByRows(const llvm::Instruction& load, const ShapeAnalysis& along, const ShapeAnalysis& across);

} // namespace weft::compiler
