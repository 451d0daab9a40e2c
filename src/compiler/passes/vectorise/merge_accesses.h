#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/pipeline/lowering.h"

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// Merges the loads, or the stores, that one work-item makes to neighbouring elements, such as the fields of
/// a struct, into one access to a short vector. Alone each would be strided or a gather; together they are
/// often consecutive. If possible aliasing keeps any apart, the kernel gains from distinct buffers.
void mergeAccesses(Kernel& kernel, Lowering& lowering);

/// Undoes that in regions that have stayed scalar. There a merged load would wait for the stores to its
/// parts, and keep LLVM from filling vectors with a loop's iterations.
void unmergeAccesses(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
