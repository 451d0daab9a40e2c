#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// The share of a region's time in loads and stores that jammed rows would spend only once. Empty if the
/// region cannot be jammed. Requires that it has its widths.
std::optional<double> sharedByRows(const Region& region, const Kernel& kernel, Lowering& lowering);

/// Chooses how many rows each region runs at once, and at what width.
void chooseJam(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
