// Finds the hardware that a program asks for, as far as its source decides that.
#pragma once

#include "compiler/common/fpga_design.h"
#include "image/image.h"

#include <llvm/Target/TargetMachine.h>

namespace weft::compiler::fpga {

/// Those of one of a kernel's attributes, with a one for each that is missing.
std::array<uint32_t, 3> numbersOf(const llvm::Function& kernel, llvm::StringRef attribute);

/// Returns a design for each of `kernels`.
/// Requires: `module` is a whole program.
/// Ensures: its kernels have their calls inlined and their loops unrolled, and are fit only for hardware.
llvm::Expected<std::vector<KernelDesign>> analyseDesign(llvm::Module& module,
                                                        llvm::ArrayRef<image::KernelInfo> kernels,
                                                        llvm::TargetMachine& machine, bool hasStrictVolatile);

} // namespace weft::compiler::fpga
