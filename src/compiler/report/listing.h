// Finds what a reader of a function's assembly should see first, and what need not be read.
#pragma once

#include "compiler/report/report.h"

namespace weft::compiler {

struct Rows {
  size_t begin = 0;
  size_t end = 0;
};

/// The innermost loop with most of the time or of the cycles or, where neither is known, with most
/// instructions. Without a loop, the longest run between labels.
Rows findHottestLoop(llvm::ArrayRef<AssemblyLine> assembly);

/// If a few rows from `first` on are repeated with other operands, the repetitions. Otherwise none, after
/// `first`.
Rows findRepeats(llvm::ArrayRef<AssemblyLine> assembly, size_t first);

} // namespace weft::compiler
