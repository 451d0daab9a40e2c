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

/// Why a loop's iterations cannot start closer together.
struct IntervalLimit {
  /// `data`, `memory`, `port`, `fence` or `exit`.
  std::string kind;
  /// The variable, buffer or channel.
  std::string name;
  std::string text;

  auto operator<=>(const IntervalLimit&) const = default;
};

/// How a loop runs in the hardware that Weft builds.
struct LoopTiming {
  /// A flattened loop shares its pipeline with its nest. A sequential one runs its inner loops one invocation
  /// at a time; its figures, if it has any, are those that flattening would have given.
  enum Form : uint8_t { Pipelined, Flattened, Sequential };

  Place place;
  /// For a loop that is not in the source: `work-items` or `work-groups`.
  std::string over;
  Form form = Pipelined;
  bool isInnermost = true;
  unsigned interval = 0;
  unsigned depth = 0;
  std::optional<IntervalLimit> limit;
  /// What an iteration needs of the memory bus, in its busier direction.
  double busWords = 0;
  /// If the loop is expected to miss the clock: what it would allow, and where its longest path ends.
  unsigned megahertz = 0;
  unsigned slowestLine = 0;

  auto operator<=>(const LoopTiming&) const = default;
};

/// The RAMs that Weft builds for a variable.
struct MemoryBanking {
  std::string name;
  /// Among those of the kernel.
  unsigned firstBank = 0;
  unsigned banks = 0;
  // Of the largest bank.
  unsigned wordBits = 0;
  uint64_t rows = 0;
  /// One for each read.
  unsigned copies = 0;
};

/// A unit on the memory bus.
struct BuiltPort {
  Place place;
  /// `load`, `store` or `atomic`.
  std::string kind;
  std::string buffer;
  unsigned bits = 0;
  /// It makes bursts, and hides the memory's latency.
  bool isStreaming = false;
};

/// A kernel in the Verilog that Weft writes.
struct BuiltKernel {
  std::string part;
  /// The design's clock: as asked for, and as its longest path is expected to allow.
  unsigned targetMegahertz = 0;
  unsigned megahertz = 0;
  /// The most work-items in a group, and those that run side by side.
  unsigned groupSize = 0;
  unsigned lanes = 1;
  /// Copies of one loop that run alike are listed once.
  std::vector<LoopTiming> loops{};
  std::vector<MemoryBanking> memories{};
  std::vector<BuiltPort> ports{};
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
