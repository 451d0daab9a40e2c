#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// On x86, where the source allows it or unsafe maths, has results that would be denormal become zero for as
/// long as the entry point runs. Intel's CPUs take over a hundred cycles for each operation that meets one.
void flushDenormals(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
