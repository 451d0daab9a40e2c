#pragma once

#include "compiler/pipeline/optimiser.h"

namespace weft::compiler::rtl {

/// A floating-point sum in an innermost loop waits for its adder. Where it may be taken in another order,
/// this makes it `count` partial sums that take turns, and adds those up after the loop.
/// Requires: loops are in loop-simplify form.
void interleaveSums(llvm::Function& kernel, Optimiser& optimiser, unsigned count, bool mayReorderAll);

} // namespace weft::compiler::rtl
