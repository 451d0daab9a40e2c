// How far the tuning of a kernel has come, as the cache keeps it for the next process.
#pragma once

#include "image/variant.h"

namespace weft::image {

/// The search for the best schedule for launches of which some facts hold.
struct Search {
  Variant facts;
  /// Without one, the general code leads.
  bool hasWinner = false;
  ScheduleChoice winner;
  /// The first variant takes the lead untested, and the general code then challenges it.
  bool awaitsGeneral = false;
  /// A schedule is proposed, ordered from the compiler, and then waits for its race. All that have ever been
  /// ordered count as tried. The facts are fixed from the first order on.
  std::vector<ScheduleChoice> proposed{ScheduleChoice()};
  std::vector<ScheduleChoice> ordered;
  std::vector<ScheduleChoice> waiting;
  std::vector<ScheduleChoice> tried;
  /// The next process may place the first order again, if this one ends before it is built.
  bool mayResume = false;
  /// At least half of the CPU time that these launches took in the last process that ran them for long.
  uint64_t nanoseconds = 0;
  /// Where launches are timed whole: the work-items and the time of the first, when the general code ran it.
  uint64_t firstItems = 0;
  uint64_t firstNanoseconds = 0;
};

std::string encode(const std::vector<Search>& searches);
/// Empty if the bytes are malformed.
std::vector<Search> decodeSearches(std::string_view bytes);

} // namespace weft::image
