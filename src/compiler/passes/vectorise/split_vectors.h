#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// If the schedule says so, takes the kernel's own short vectors apart into components.
void splitShortVectors(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
