// The hardware that an FPGA kernel asks for, as data. The analyses of `backends/fpga` write it, and whatever
// reports or builds that hardware reads it.
#pragma once

#include "compiler/common/place.h"

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

namespace weft::compiler {

struct OnChipMemory {
  std::string name;
  /// A private array with run-time indices, rather than a `local` one.
  bool isPrivate = false;
  /// Absent for an argument, whose size the host sets.
  std::optional<uint64_t> bytes;
  unsigned loads = 0;
  unsigned stores = 0;
};

/// A channel, an array of them, or a pipe.
struct ChannelDesign {
  std::string name;
  std::vector<uint32_t> extents;
  uint64_t bits = 0;
  uint32_t depth = 0;
  std::string io;
  bool isPipe = false;

  auto operator<=>(const ChannelDesign&) const = default;
};

/// The calls at one place in the source.
struct ChannelEnd {
  ChannelDesign channel;
  Place place;
  bool isWrite = false;
  bool isBlocking = true;
  /// The channels of the array that any copy of the kernel may use there, in row-major order.
  std::set<uint64_t> elements;
};

/// What a kernel is as a whole, and what it is connected to.
struct KernelOutline {
  bool isSingleWorkItem = true;
  bool isAutorun = false;
  std::array<uint32_t, 3> computeUnits{1, 1, 1};
  unsigned simdWorkItems = 1;
  std::vector<OnChipMemory> memories;
  std::vector<ChannelEnd> ends;

  uint64_t copies() const { return uint64_t{computeUnits[0]} * computeUnits[1] * computeUnits[2]; }
};

/// One access, as others refer to it.
struct AccessName {
  std::string buffer;
  unsigned line = 0;
  bool isStore = false;
};

/// Something that an iteration needs from an earlier one.
struct Dependence {
  /// The first three are variables that are computed from their earlier values, by such an operation.
  enum Kind : uint8_t { FloatArithmetic, IntegerArithmetic, Load, PrivateArray, Memory };

  Kind kind;
  /// The variable or the buffer, and the line that writes it.
  AccessName writer;
  // The rest is for memory.
  AccessName reader{};
  /// In iterations; zero if it is not known.
  int64_t distance = 0;
  bool isOnChip = false;
  /// `#pragma ivdep` promises that it does not occur.
  bool isIgnored = false;
};

/// One copy of a loop of the source.
struct LoopDesign {
  enum Refusal : uint8_t { None, UnknownTripCount, TooLarge };

  Place place;
  /// Iterations before unrolling, if that is a constant.
  std::optional<uint64_t> trips;
  /// Copies of the body.
  uint64_t unroll = 1;
  bool isFullyUnrolled = false;
  /// Why the unrolling that the source asks for was not done.
  Refusal refusal = None;
  std::vector<std::string> pragmas;
  std::vector<Dependence> dependences;
};

/// Why a load/store unit is not one with the most similar of the others that use its buffer.
struct MergeRefusal {
  enum Kind : uint8_t {
    None,
    IsAtomic,
    Gap,
    LoadedIndex,
    UnknownDistance,
    // These have a neighbour that touches them.
    OtherStage,
    OtherRequest,
    AtomicNeighbour,
    Volatile,
    Immovable,
    Aliasing,
  };

  Kind kind = None;
  int64_t gapBytes = 0;
  /// The access that is in the way, or at an unknown distance.
  AccessName other{};
};

struct LoadStoreUnit {
  enum Kind : uint8_t { Requested, Atomic, Pipelined, ConstantCache, BurstCoalesced };
  /// Between one use and the next.
  enum Pattern : uint8_t { Uniform, Consecutive, Strided, Gather };

  Place place;
  std::string buffer;
  bool isStore = false;
  bool isOnChip = false;
  uint64_t bytes = 0;
  /// The accesses that it merges, and the scalars in them.
  unsigned members = 0;
  unsigned elements = 0;
  /// It stands for every copy in a large unrolled loop.
  bool isImplied = false;
  Pattern pattern = Uniform;
  MergeRefusal refusal;

  Kind kind = BurstCoalesced;
  /// The built-in function that asks for a kind, without its leading underscores.
  std::string request;
  /// It is volatile, and merges all the same.
  bool mergesVolatile = false;
  // These are for a burst-coalesced unit.
  bool needsWriteAck = false;
  bool isAligned = true;
  bool mayCache = false;
  bool mayPrefetch = false;
};

struct KernelDesign : KernelOutline {
  std::vector<LoopDesign> loops;
  std::vector<LoadStoreUnit> units;
};

} // namespace weft::compiler
