#pragma once

#include "compiler/backends/rtl/build/hardware.h"
#include "image/model.h"

namespace weft::compiler::rtl {

constexpr llvm::StringLiteral topModule = "weft_design";

struct TopPort {
  std::string name;
  unsigned width;
  bool isOutput;
};

struct Verilog {
  /// One file of Verilog-2005 that needs no other.
  std::string text;
  const Part* part = nullptr;
  unsigned targetMegahertz = 0;
  /// Of the top module, after `clk` and `rst`.
  std::vector<TopPort> ports;
  /// All but its library.
  image::Model model;
  /// For each of the model's kernels.
  std::vector<std::string> instances, modules;
};

Verilog printSystem(const System& system);

} // namespace weft::compiler::rtl
