#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Counts the bytes that a work-item could write past the cache. In the variant that does, tags their stores.
void markStreamingStores(Kernel& kernel, Lowering& lowering);

/// Asks the vectoriser to write whole, aligned vectors of this store past the cache.
constexpr llvm::StringLiteral streamingTag = "weft.streams";

/// Orders the streaming stores of an entry point before its return.
void fenceStreamingStores(llvm::Function& entry, Lowering& lowering);

} // namespace weft::compiler
