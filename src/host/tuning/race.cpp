#include "host/tuning/race.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace weft::host {
namespace {

/// Loading new code into the caches spoils a box that is shorter than this.
constexpr uint64_t coldNanoseconds = 200'000;
constexpr double largestLogarithm = std::numbers::ln2;
/// In standard deviations. A win takes seven pairs at least, and a loss three.
constexpr double winningScore = 2.6;
constexpr double losingScore = -1.7;
/// Less is not worth a change.
constexpr double leastGain = 0.03;
/// After so many pairs a challenger must show half of that gain, and in the end it must have won.
constexpr uint32_t pairsToShowPromise = 24;
constexpr uint32_t mostPairs = 96;

} // namespace

Race::Side Race::next(uint32_t thread) {
  if (thread < halves_.size() && halves_[thread])
    return halves_[thread]->side == Side::Leader ? Side::Challenger : Side::Leader;
  return std::bernoulli_distribution()(coin_) ? Side::Leader : Side::Challenger;
}

void Race::add(uint32_t thread, Side side, uint64_t nanoseconds, uint64_t items) {
  if (side == Side::Challenger && !std::exchange(isWarm_, true) && nanoseconds < coldNanoseconds) return;
  if (thread >= halves_.size()) halves_.resize(thread + 1);
  Sample own{side, static_cast<double>(nanoseconds + 1), static_cast<double>(items)};
  std::optional<Sample> other = std::exchange(halves_[thread], own);
  if (!other || other->side == side) return;
  halves_[thread].reset();
  double logarithm = std::log(other->nanoseconds / other->items / (own.nanoseconds / own.items));
  double gain =
      std::clamp(side == Side::Challenger ? logarithm : -logarithm, -largestLogarithm, largestLogarithm);
  double weight = std::min(own.nanoseconds, other->nanoseconds);
  ++pairs_;
  weight_ += weight;
  sum_ += weight * gain;
  sumOfSquares_ += weight * gain * weight * gain;
}

std::optional<Race::Side> Race::winner() const {
  if (pairs_ < 2) return std::nullopt;
  double gain = sum_ / weight_;
  double deviation = std::sqrt(sumOfSquares_);
  if (gain >= leastGain && sum_ >= winningScore * deviation) return Side::Challenger;
  bool isFarBehind = gain < -0.9 * largestLogarithm;
  bool hasLost = isFarBehind || sum_ < losingScore * deviation ||
                 pairs_ >= (gain < leastGain / 2 ? pairsToShowPromise : mostPairs);
  return hasLost ? std::optional(Side::Leader) : std::nullopt;
}

} // namespace weft::host
