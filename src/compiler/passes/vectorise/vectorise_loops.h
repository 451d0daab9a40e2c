#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Fills vectors with the iterations of each loop that has been given a width. A strip of iterations runs its
/// free work in vectors, and then its ordered work one iteration at a time, so sums round as they did.
/// Requires: regions with such loops are scalar, and in the form that `normalise` ensures.
void vectoriseLoops(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
