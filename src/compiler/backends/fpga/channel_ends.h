#pragma once

#include "compiler/common/fpga_design.h"
#include "image/image.h"

#include <llvm/IR/Dominators.h>

namespace weft::compiler::fpga {

/// Adds each place where the unrolled kernel, or any copy of it, reads or writes a channel or a pipe.
void findChannelEnds(llvm::Function& kernel, const image::KernelInfo& info,
                     const llvm::DominatorTree& dominators, KernelDesign& design);

} // namespace weft::compiler::fpga
