// The FPGA report: the hardware that a program asks for, as far as its source decides that.
#pragma once

#include "compiler/report/decisions.h"
#include "image/image.h"

#include <llvm/Target/TargetMachine.h>

namespace weft::compiler::fpga {

/// Adds a report for each of `kernels`.
/// Requires: `module` is a whole program. Afterwards it is no longer fit to run.
llvm::Error explainDesign(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels,
                          llvm::TargetMachine& machine, bool hasStrictVolatile, Decisions& decisions);

} // namespace weft::compiler::fpga
