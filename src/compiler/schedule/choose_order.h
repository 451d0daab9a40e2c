#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Chooses the order in which work-items run, and the size of sub-groups.
void chooseOrder(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
