#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"

namespace weft::compiler::rtl {

/// Builds the model's library with Verilator, or takes it from the disk cache.
llvm::Expected<image::Model> verilate(const Verilog& design, HardwareOptions::Simulation simulation);

} // namespace weft::compiler::rtl
