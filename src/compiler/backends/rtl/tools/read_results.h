// What Yosys and nextpnr have found, in the terms of the user's program.
#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"

namespace weft::compiler::rtl {

/// From Yosys's `stat -json`.
llvm::Expected<std::string> describeArea(llvm::StringRef statistics, const Verilog& design);
/// From nextpnr's `--report`.
llvm::Expected<std::string> describeTiming(llvm::StringRef report, const Verilog& design);

} // namespace weft::compiler::rtl
