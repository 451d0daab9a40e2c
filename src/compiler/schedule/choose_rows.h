// Chooses the parts of a schedule that hold for a whole kernel. All require that private memory is laid out.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// The dimension of the vectors, whether groups are fused, and whether rows run in strips.
void chooseRows(Kernel& kernel, Lowering& lowering);

/// Takes the kernel's own short vectors apart if that is cheaper than keeping them whole.
void chooseShortVectors(Kernel& kernel, Lowering& lowering);

/// Tiles the walks along rows, unless scalar work-items with vectors along their rows are cheaper.
void chooseTiles(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
