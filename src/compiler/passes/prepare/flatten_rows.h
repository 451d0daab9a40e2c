#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// If vectors run on from one row into the next, derives a work-item's ids from its index in the group.
void flattenRows(Kernel& kernel, Lowering&);

} // namespace weft::compiler
