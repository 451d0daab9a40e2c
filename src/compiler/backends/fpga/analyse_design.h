// Finds the hardware that a program asks for, as far as its source decides that.
#pragma once

#include "compiler/common/fpga_design.h"
#include "image/image.h"

#include <llvm/Target/TargetMachine.h>

namespace weft::compiler::fpga {

/// Returns a design for each of `kernels`.
/// Requires: `module` is a whole program. Afterwards it is no longer fit to run.
llvm::Expected<std::vector<KernelDesign>> analyseDesign(llvm::Module& module,
                                                        llvm::ArrayRef<image::KernelInfo> kernels,
                                                        llvm::TargetMachine& machine, bool hasStrictVolatile);

} // namespace weft::compiler::fpga
