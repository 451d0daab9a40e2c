// Every number of the cost model. Times are cycles on an out-of-order core, and only their ratios matter.
#pragma once

#include "compiler/analysis/vector_unit.h"

namespace weft::compiler {

struct CostTable {
  // Throughputs, for one register's worth.
  /// Three or four integer units.
  double scalar = 0.3;
  /// Two or three vector units.
  double vector = 0.4;
  /// The same for integers.
  double integerVector = 0.4;
  /// One unit crosses the lanes of a register.
  double shuffle = 1;
  /// Two loads and one store in a cycle.
  double load = 0.5;
  double store = 1;
  /// A branch that is predicted.
  double branch = 0.5;
  /// Moving a mask to a scalar register, and branching on it.
  double maskTest = 1.5;
  /// The counter and the branch of the loop over work-items.
  double itemLoop = 1;

  // Operations far slower than an addition. The divider sets the first four.
  double floatRoot = 5;
  double doubleRoot = 8.5;
  double floatDivision = 3;
  double doubleDivision = 4.5;
  /// Multiplications and shifts.
  double divisionByConstant = 2;
  /// Conversions to `double` and back, around a division.
  double integerDivision = 8;
  /// An estimate and one refinement.
  double reciprocalRoot = 4;
  /// A call of SLEEF.
  double importedMaths = 20;
  /// Conversions around an operation on floats.
  double halfOperation = 3;
  /// A locked instruction, or a call of the runtime.
  double atomicOrCall = 10;
  /// A load and a store, since one thread has the group.
  double localAtomic = 2;
  /// The reduction of a vector, before its one atomic operation.
  double foldedAtomic = 4;
  /// One turn of a loop over lanes: without and with moving a result.
  double laneTurn = 1;
  double laneTurnOfAccess = 1.5;
  /// Checking mode: a call for one lane, and the vector operations that take its place.
  double stampCall = 15;
  double stampOperations = 8;

  // Memory.
  /// A line from the second-level cache, for an access that meets a new one in each iteration.
  double cacheLine = 6;
  /// What each lane costs beyond its own load or store: in a gather or scatter instruction, and where the
  /// access is written out for each lane and the lanes are moved by shuffles.
  double gatherLane = 1.2;
  double scatterLane = 1.5;
  double separateLane = 0.8;
  /// Taking a lane's index out of a vector, for an access that is written out.
  double laneIndex = 0.7;
  /// More for each lane if it takes a branch, if lanes drift apart in a divergent loop, or if the lanes walk
  /// lines of their own. Those often lie a power of two apart and evict each other, and are too many for the
  /// CPU's prefetchers.
  double slowLane = 1.5;
  /// A tiled loop along rows escapes that with as many lanes as the prefetchers follow. Rows that lie a
  /// multiple of `collidingStride` bytes apart share a few of the cache's sets, and so get fewer.
  unsigned mostLineWalks = 32;
  unsigned mostCollidingWalks = 16;
  int64_t collidingStride = 1024;
  /// The share of `slowLane` that each further field of a record adds.
  double slowComponent = 0.5;
  /// The registers that an interleaved load reads and shuffles for each that it keeps, at strides of 2 to 4.
  double interleaving = 3;
  /// The test of a guessed shape at an access, and the scalar operations that work out a guess.
  double guessTest = 1;
  double guessOperations = 4;

  // Latencies. Any other operation takes one cycle.
  double loadLatency = 6;
  double floatLatency = 4;
  double integerVectorLatency = 1;
  /// Also of a comparison of floats.
  double multiplyLatency = 3;
  /// A slow operation's latency, as a multiple of its throughput.
  double slowLatency = 3;
  /// The least for an iteration whose mask decides whether the next one runs.
  double divergentTurnLatency = 2;
  /// The share of a long path through one iteration that the core cannot overlap with the next iteration.
  double exposedLatency = 0.25;
  /// The operations that a core can hold waiting. It overlaps less and less of an iteration that has more.
  double window = 100;
  /// If the divider is busy for this share of what an iteration's other work takes, that hides behind it.
  double dividerBound = 0.75;

  // Registers.
  /// The registers of a wide value are independent, so only this share of the temporaries need be live at
  /// once.
  double liveTemporaries = 0.5;
  /// For constants, and for the operands of the operation in hand.
  double scratchRegisters = 2;
  /// A carried value that is spilled waits for its store in every iteration.
  double storeForwarding = 4;

  // Control flow.
  /// Refilling the pipeline, and how often a branch on a work-item's data has to.
  double misprediction = 15;
  double mispredictedShare = 0.05;
  /// For a loop whose count is not known: long enough that it outweighs the code around it.
  double assumedTripCount = 32;
  /// A block that runs in less than this share of a loop's iterations takes no part in its chains and spills.
  double rareShare = 0.05;
  /// How much longer a divergent loop runs each time that the width doubles, as it waits for its slowest
  /// lane.
  double slowestLane = 0.15;
  /// Neighbours tend to agree, so a vector runs a masked block at most this many times as often as a
  /// work-item.
  double mostMaskedRuns = 4;
  /// What a loop gains from vectors along its row, and what their set-up and tail cost each time that it
  /// starts.
  double rowVectorGain = 4;
  double rowVectorEntry = 8;
};

/// The defaults suit any CPU tolerably. The others are estimates, of which only Zen 4's and Zen 5's have been
/// checked against programs.
constexpr CostTable costTableFor(CpuFamily family) {
  CostTable table;
  switch (family) {
  case CpuFamily::Zen5:
    table.integerVector = 0.3;
    table.integerVectorLatency = 2;
    [[fallthrough]];
  case CpuFamily::Zen3:
  case CpuFamily::Zen4:
    table.gatherLane = 1.0;
    table.scatterLane = 2.5;
    break;
  case CpuFamily::Skylake:
    table.gatherLane = 2;
    table.scatterLane = 0.5;
    break;
  case CpuFamily::SapphireRapids:
    table.gatherLane = 0.3;
    table.scatterLane = 0.3;
    break;
  case CpuFamily::Neoverse: table.shuffle = 0.5; break;
  case CpuFamily::Unknown: break;
  }
  return table;
}

} // namespace weft::compiler
