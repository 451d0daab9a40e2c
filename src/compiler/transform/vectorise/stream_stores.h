#pragma once

#include "compiler/analysis/shape_analysis.h"

namespace weft::compiler {

/// The stores that could bypass the cache: consecutive ones, outside loops, each the kernel's only access to
/// its buffer.
llvm::SmallVector<llvm::StoreInst*> findStreamingStores(const ShapeAnalysis& shapes);

/// Asks the vectoriser to write whole, aligned vectors of this store past the cache.
constexpr llvm::StringLiteral streamingTag = "weft.streams";

/// Orders the streaming stores of an entry point before its return.
void fenceStreamingStores(llvm::Function& entry);

} // namespace weft::compiler
