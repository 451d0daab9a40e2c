// What a kernel's counters say about its lanes, loops, guesses and denormals.
#pragma once

#include "profile/profile.h"

namespace weft::profile {

/// A counter with its words, as in `abi::Count`.
struct Count : image::Counter {
  double runs = 0;
  double slots = 0;
  double lanes = 0;
  double hits = 0;

  /// Scalar code that runs a work-item which is alone in its vector leaves a whole register idle.
  double room() const { return std::max(slots, runs * leastLanes); }
  double liveShare() const { return runs == 0 ? 1 : lanes / room(); }
};

/// The counts of one variant.
struct Tally {
  void add(const records::Filled<records::Counts>& sheet);

  std::vector<Count> counts;
  /// The work-items that were counted.
  double items = 0;
};

/// Requires that the kernel's lines have their times.
void addCounts(const Tally& tally, const records::Run& run, Kernel& kernel);

/// The time for which lanes were idle because of one branch or loop or, with no fork, because their rows had
/// too few work-items.
struct IdleLanes {
  image::Counter::Fork fork;
  Place place;
  double seconds = 0;
  /// That of all the code that it governs.
  double governedSeconds = 0;
};
/// `seconds` has the time of each line that its vectors take however many lanes are live.
std::vector<IdleLanes> findIdleLanes(const Tally& tally, const std::map<Place, double>& seconds);

} // namespace weft::profile
