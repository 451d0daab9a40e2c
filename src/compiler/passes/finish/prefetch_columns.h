#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// If the schedule says so, fetches ahead of the vector loads that walk down columns. A CPU's own prefetchers
/// stop at the end of a page.
void prefetchColumns(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
