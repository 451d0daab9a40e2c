#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"

namespace weft::compiler::rtl {

constexpr llvm::StringLiteral harnessModule = "weft_harness";
/// The logic in it that is not the design's.
constexpr llvm::StringLiteral pinsModule = "weft_pins";

/// No package has as many pins as a design has ports. This module has four: it shifts the inputs in, and
/// folds the outputs into one bit, so that synthesis can drop nothing.
std::string printHarness(const Verilog& design);

} // namespace weft::compiler::rtl
