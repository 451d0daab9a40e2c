#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Stores a `local` array of records as one array for each field, so that neighbouring records fill a vector
/// with one access. It must be used only through loads and stores of single fields, which have one size.
/// Requires: an item function.
void separateLocalFields(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
