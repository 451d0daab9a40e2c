#pragma once

#include <string>

namespace weft::compiler {

/// What the user chooses for an FPGA design. Empty and zero stand for the defaults.
struct HardwareOptions {
  std::string part;
  unsigned megahertz = 0;
  /// The width of the memory bus.
  unsigned busBits = 0;
  /// The bus is Avalon-MM rather than AXI4.
  bool usesAvalon = false;
  /// Volatile accesses stay apart.
  bool hasStrictVolatile = false;
  /// Floating-point sums may be taken in another order.
  bool mayReorderSums = false;
  /// An image also gets a model of its hardware. With gates, floating-point operators are simulated as they
  /// are built, rather than by the CPU's own.
  enum Simulation : uint8_t { None, Fast, Gates } simulation = None;

  unsigned busBytes() const { return busBits ? busBits / 8 : 64; }
};

} // namespace weft::compiler
