#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace weft::host {

/// Two codes of a kernel take turns on boxes of real launches.
///
/// Each thread runs its boxes in pairs, one for each code and in a random order. However uneven the boxes and
/// noisy the host, a pair is then as likely to favour one code as the other if they are equally fast. The
/// verdict is a sign test on the pairs, in which brief boxes count for little and no ratio counts for more
/// than 2.
class Race {
public:
  enum class Side : uint8_t { Leader, Challenger };

  explicit Race(uint64_t seed) : coin_(seed) {}

  Side next(uint32_t thread);
  void add(uint32_t thread, Side side, uint64_t nanoseconds, uint64_t items);
  std::optional<Side> winner() const;

private:
  struct Sample {
    Side side;
    double nanoseconds;
    double items;
  };

  /// The first half of each thread's pair.
  std::vector<std::optional<Sample>> halves_;
  std::minstd_rand coin_;
  bool isWarm_ = false;
  uint32_t pairs_ = 0;
  /// Of the pairs' weights, and of their weighted logarithms of the challenger's gain.
  double weight_ = 0;
  double sum_ = 0;
  double sumOfSquares_ = 0;
};

} // namespace weft::host
