// What the FPGA report says about a kernel besides its accesses.
#pragma once

#include "compiler/common/fpga_design.h"
#include "compiler/common/place.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace weft::compiler {

/// Something that an iteration needs from an earlier one.
struct DependenceReport {
  /// `data` or `memory`.
  std::string kind;
  /// The variable or the buffer.
  std::string name;
  std::string text;
  /// `#pragma ivdep` promises that it does not occur.
  bool isIgnored = false;

  auto operator<=>(const DependenceReport&) const = default;
};

struct LoopReport {
  Place place;
  /// Iterations before unrolling, if that is a constant.
  std::optional<uint64_t> trips;
  /// Copies of the body.
  uint64_t unroll = 1;
  bool isFullyUnrolled = false;
  /// Why the unrolling that the source asks for was not done.
  std::string refusal;
  std::vector<std::string> pragmas;
  std::vector<DependenceReport> dependences;

  auto operator<=>(const LoopReport&) const = default;
};

struct HardwareReport : KernelOutline {
  std::vector<LoopReport> loops;
  /// Absent if the design cannot be built.
  std::optional<BuiltKernel> built;
};

} // namespace weft::compiler
