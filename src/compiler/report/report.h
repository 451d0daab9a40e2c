// What became of each kernel, as the passes that made its code tell it.
#pragma once

#include "compiler/report/causes.h"
#include "compiler/report/hardware.h"

#include <llvm/IR/Instruction.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weft::compiler {

Place placeOf(const llvm::DebugLoc& location);
/// An instruction that was hoisted has no line, and borrows a neighbour's.
Place placeOf(const llvm::Instruction& instruction);

/// A missed optimisation.
struct Problem {
  Place place;
  Cause cause = Cause::None;
  std::string text;
  /// What it is estimated to cost one work-item. It serves only to rank problems.
  double cycles = 0;

  /// The worst comes first.
  bool operator<(const Problem& other) const {
    return std::tie(other.cycles, place, text) < std::tie(cycles, other.place, other.text);
  }
};

struct Note {
  Place place;
  /// Such as `rows`, `barrier`, `branch` or `loop`.
  std::string subject;
  std::string text;
};

struct AccessReport {
  Place place;
  /// `load` or `store`.
  std::string kind;
  /// The argument or variable, if it is known.
  std::string buffer;
  bool isLocal = false;
  unsigned region = 0;
  /// `uniform`, `consecutive`, `strided` or `gather`, between neighbouring work-items.
  std::string pattern;
  /// The width of the run of memory that the code reads or writes at once.
  uint64_t bits = 0;
  /// One work-item's part of that, and the number of scalars in it.
  uint64_t itemBits = 0;
  unsigned elements = 1;
  std::string reason;
  Cause cause = Cause::None;
  /// Unrolling makes several of one.
  unsigned copies = 1;
  /// How one work-item's address moves in its innermost loop: by little or nothing, or by a cache line or
  /// more.
  enum class Walk : uint8_t { Unknown, Row, Column } walk = Walk::Unknown;
  /// On an FPGA: the kind of load/store unit, and the other kinds that the access would allow.
  std::string unit;
  std::vector<std::string> eligible;

  bool operator==(const AccessReport&) const = default;
};

struct RegionReport {
  unsigned number = 0;
  Place place;
  /// Work-items in a vector of the main body, and of the masked one. Zero for a body that does not exist.
  unsigned width = 1;
  unsigned maskedWidth = 0;
  unsigned dimension = 0;
  std::string reason;
  /// Why it is scalar, if that is a loss.
  Cause cause = Cause::None;
};

struct VariantReport {
  std::string name;
  std::string when;
};

struct AssemblyLine {
  std::string text;
  Place place;
  /// Of the kernel's time, in a profile.
  double share = 0;
  /// Without one: its part of the cycles that the cost model gives to its source line.
  double cycles = 0;
};

/// What an AMD GPU's kernel takes, with the functions that it calls.
struct RegisterReport {
  /// With the accumulation registers, where they share a file.
  unsigned vector = 0;
  unsigned scalar = 0;
  /// The kernel's own, which the back end has put in memory or in other registers.
  unsigned spilledVector = 0;
  unsigned spilledScalar = 0;
  /// The waves that one SIMD unit can hold, as far as registers decide that.
  unsigned occupancy = 0;
};

struct MachineCodeReport {
  /// Absent where the driver makes the machine code.
  std::optional<uint64_t> bytes;
  unsigned instructions = 0;
  uint64_t stackBytes = 0;
  unsigned spills = 0;
  unsigned reloads = 0;
  /// Spills and reloads in innermost loops.
  unsigned inLoops = 0;
  unsigned worstLoopSpills = 0;
  Place worstLoop;
  std::optional<RegisterReport> registers;
};

struct KernelReport {
  std::string name;
  /// The entry point's symbol.
  std::string symbol;
  std::string target;
  /// The variant that this is the report of.
  std::string variant;
  Place place;
  std::vector<RegionReport> regions;
  std::vector<AccessReport> accesses;
  std::vector<Note> notes;
  std::vector<VariantReport> variants;
  /// The worst first.
  std::vector<Problem> problems;
  /// The cost model's, for a work-item, by file and line.
  std::map<Place, double> lineCycles;
  uint64_t privateBytes = 0;
  uint64_t localBytes = 0;
  MachineCodeReport code;
  std::vector<AssemblyLine> assembly;
  /// For an FPGA, in place of the regions, the variants and the code.
  std::optional<HardwareReport> hardware;
};

} // namespace weft::compiler
