// Copies of the two parts into which `splitLoop` divides an iteration. They meet in a strip's buffer, which
// has a column for each component of each passed value, and then one that says which iterations are busy.
#pragma once

#include "compiler/analysis/loop_split.h"
#include "compiler/pipeline/optimiser.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// The columns of the passed values, which is also the index of the last column.
unsigned passedColumns(const LoopSplit& split);
/// A column has room for any scalar.
constexpr unsigned columnBytes = stripLength * sizeof(uint64_t);

/// The free work as an item function in normal form. Its first global id counts the iterations, and
/// `Param::Item` is the place in the strip. Its arguments are the buffer and then `inputs`.
struct FreeWork {
  llvm::Function* function = nullptr;
  llvm::SmallVector<llvm::Value*> inputs;
};
FreeWork outlineFreeWork(const LoopSplit& split, Optimiser& optimiser);

/// Emits the ordered work of one iteration, and brings `carried` from its start to its end.
void emitOrderedWork(const LoopSplit& split, llvm::IRBuilder<>& builder, llvm::Value* iteration,
                     llvm::Value* place, llvm::Value* buffer, llvm::MutableArrayRef<llvm::Value*> carried);

} // namespace weft::compiler
