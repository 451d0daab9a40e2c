#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// If the schedule says so, puts the loop over a group's work-items inside the kernel's own loop, by ending
/// each iteration with a barrier. Work-items that leave the loop early run on to their end, and take no part
/// in later ones.
void interchangeLoops(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
