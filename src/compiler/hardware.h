// From a portable module to an FPGA design: its report, and its Verilog.
#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"
#include "compiler/backends/target.h"

namespace weft::compiler {

/// Adds a report for each kernel. Where no hardware can be built, the target `fpga` reports the rest, and
/// why.
llvm::Error explainHardware(llvm::Module& module, const Target& target,
                            llvm::ArrayRef<image::KernelInfo> kernels, const HardwareOptions& options,
                            Decisions& decisions);

llvm::Expected<rtl::Verilog> writeVerilog(llvm::Module& module, const Target& target,
                                          llvm::ArrayRef<image::KernelInfo> kernels,
                                          const HardwareOptions& options);

} // namespace weft::compiler
