// Takes a design through Yosys and, where open tools can, through nextpnr and ecppack.
#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"

namespace weft::compiler::rtl {

struct Synthesis {
  /// The area of each kernel, and for a placed design its clock rate and its critical path.
  std::string report;
  /// Empty for a part that is not placed.
  std::string bitstream;
};

/// Names each step in `progress` as it starts.
llvm::Expected<Synthesis> synthesise(const Verilog& design, unsigned seed, llvm::raw_ostream& progress);

} // namespace weft::compiler::rtl
