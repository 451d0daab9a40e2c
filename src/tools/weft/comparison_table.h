// What `weft compare` has found.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weft::tool {

struct Timing {
  uint64_t count = 0;
  double milliseconds = 0;
};

struct Row {
  /// By platform, with Weft's first; absent where the kernel did not run.
  std::vector<std::optional<Timing>> timings;
  std::string verdict;
  bool disagrees = false;

  double own() const { return timings.front().value_or(Timing()).milliseconds; }
  /// Weft's time over the best other's; zero unless both ran.
  double ratio() const;
  bool isBehind() const;
};

void printComparison(const std::vector<std::string>& platforms, const std::map<std::string, Row>& kernels,
                     const Row& builds);

} // namespace weft::tool
