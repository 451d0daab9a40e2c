// What the FPGA report says about a kernel besides its accesses.
#pragma once

#include "compiler/report/place.h"

#include <array>
#include <cstdint>
#include <optional>
#include <set>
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

struct MemoryReport {
  std::string name;
  /// A private array with run-time indices, rather than a `local` one.
  bool isPrivate = false;
  /// Absent for an argument, whose size the host sets.
  std::optional<uint64_t> bytes;
  unsigned loads = 0;
  unsigned stores = 0;
};

/// A channel, an array of them, or a pipe.
struct ChannelReport {
  std::string name;
  std::vector<uint32_t> extents;
  uint64_t bits = 0;
  uint32_t depth = 0;
  std::string io;
  bool isPipe = false;

  auto operator<=>(const ChannelReport&) const = default;
};

/// The calls at one place in the source.
struct ChannelEnd {
  ChannelReport channel;
  Place place;
  bool isWrite = false;
  bool isBlocking = true;
  /// The channels of the array that any copy of the kernel may use there, in row-major order.
  std::set<uint64_t> elements;
};

struct HardwareReport {
  bool isSingleWorkItem = true;
  bool isAutorun = false;
  std::array<uint32_t, 3> computeUnits{1, 1, 1};
  unsigned simdWorkItems = 1;
  std::vector<LoopReport> loops;
  std::vector<MemoryReport> memories;
  std::vector<ChannelEnd> ends;

  uint64_t copies() const { return uint64_t{computeUnits[0]} * computeUnits[1] * computeUnits[2]; }
};

} // namespace weft::compiler
