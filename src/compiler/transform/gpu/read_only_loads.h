#pragma once

#include "compiler/transform/prepare/make_item_function.h"

namespace weft::compiler {

/// Marks the loads that nothing can change during a launch, which then go through the read-only cache.
void markReadOnlyLoads(const ItemKernel& kernel);

} // namespace weft::compiler
