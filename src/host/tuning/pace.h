#pragma once

#include "host/tuning/build_budget.h"

namespace weft::host {

/// How soon the kernels of one kind of device get their variants.
struct Pace {
  BuildBudget& budget;
  /// A build's time, until one has been measured.
  uint64_t leastBuildNanoseconds;
  uint64_t buildNanosecondsPerInstruction;
  /// A kernel gets no variant before it has run for this long.
  uint64_t hotNanoseconds;
  /// How long it must have run, as a multiple of a build's time: for a variant whose facts say much, for that
  /// to count as likely to gain, and for each other schedule.
  double timePerVariant;
  double timePerSureVariant;
  double timePerAlternative;
  /// Loading takes as long as building, and so is done in the background too.
  bool loadsSlowly;
  /// A launch waits for a variant that an earlier process has left unbuilt, if the build is this brief.
  uint64_t awaitedNanoseconds;
};

} // namespace weft::host
