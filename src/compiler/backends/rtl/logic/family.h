// The FPGAs that hardware is built for.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace weft::compiler::rtl {

/// In nanoseconds, with typical routing.
struct Delays {
  /// From the clock to a register's output, and from its input to the clock.
  float registers;
  /// One level of look-up tables.
  float logic;
  float carry;
  float carryPerBit;
  float multiplier;
  float ramOutput;
  /// From a request that cannot be served to the enables of the stages that wait for it.
  float stall;
};

struct Part {
  llvm::StringLiteral name;
  Delays delays;
  /// Unless the user asks for another.
  unsigned megahertz;
  /// Yosys's command.
  llvm::StringLiteral synthesis;
  /// nextpnr's name for the size and the package. Empty if no open tool can place the part.
  llvm::StringLiteral size = "";
  llvm::StringLiteral package = "";
};

// Those of the ECP5 come from nextpnr, for speed grade 8. The others are estimates that no tool has checked.
constexpr Delays ecp5{1.3F, 0.9F, 1.3F, 0.035F, 7.0F, 4.4F, 3.0F};
constexpr Delays cyclone5{1.0F, 0.65F, 0.9F, 0.025F, 4.0F, 2.2F, 1.8F};
constexpr Delays arria10{0.6F, 0.35F, 0.55F, 0.012F, 2.6F, 1.3F, 1.0F};
constexpr Delays stratix10{0.5F, 0.3F, 0.5F, 0.011F, 2.3F, 1.2F, 0.9F};

constexpr llvm::StringLiteral synthesiseAlms = "synth_intel_alm -family cyclonev -noiopad -noclkbuf";

/// The first is the default.
constexpr Part parts[] = {
    {"arria10", arria10, 240, synthesiseAlms},
    {"stratix10", stratix10, 240, synthesiseAlms},
    {"cyclone5", cyclone5, 120, synthesiseAlms},
    {"ecp5-25k", ecp5, 100, "synth_ecp5", "25k", "CABGA381"},
    {"ecp5-45k", ecp5, 100, "synth_ecp5", "45k", "CABGA381"},
    {"ecp5-85k", ecp5, 100, "synth_ecp5", "85k", "CABGA381"},
};

/// Null if there is none.
inline const Part* findPart(llvm::StringRef name) {
  const Part* part = llvm::find_if(parts, [&](const Part& known) { return known.name == name; });
  return part == std::end(parts) ? nullptr : part;
}

} // namespace weft::compiler::rtl
