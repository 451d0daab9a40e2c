// Races between two codes, on simulated boxes.
#include "host/tuning/race.h"

#include <gtest/gtest.h>

#include <functional>

namespace weft::host {
namespace {

using enum Race::Side;

/// `work` is a box's time in the leader's code. One box in ten is held up, as by another process.
Race::Side run(unsigned seed, double challengerShare, const std::function<double(unsigned)>& work) {
  std::mt19937 random(seed);
  std::lognormal_distribution noise(0.0, 0.05);
  Race race(random());
  for (unsigned box = 0; box < 1000; ++box) {
    uint32_t thread = random() % 4;
    Race::Side side = race.next(thread);
    double time = work(box) * (side == Challenger ? challengerShare : 1) * noise(random) +
                  (random() % 10 == 0 ? 3e6 : 0);
    race.add(thread, side, static_cast<uint64_t>(time), 64);
    if (std::optional<Race::Side> winner = race.winner()) return *winner;
  }
  ADD_FAILURE() << "the race does not end";
  return Leader;
}

unsigned upsets(double challengerShare, const std::function<double(unsigned)>& work) {
  unsigned count = 0;
  for (unsigned seed = 0; seed < 200; ++seed) count += run(seed, challengerShare, work) == Challenger;
  return count;
}

double even(unsigned) { return 1e5; }

TEST(RaceTest, AFasterChallengerWins) { EXPECT_GE(upsets(0.6, even), 180U); }

TEST(RaceTest, ASlowerChallengerLosesHoweverUnevenTheBoxes) {
  EXPECT_LE(upsets(1.2, even), 1U);
  EXPECT_LE(upsets(1.2, [](unsigned box) { return 1e4 * (1 + box % 50); }), 1U);
  EXPECT_LE(upsets(1.2, [](unsigned box) { return box % 2 ? 1e6 : 1e3; }), 4U);
}

TEST(RaceTest, AFarSlowerChallengerRunsTwoBoxes) {
  Race race(1);
  unsigned boxes = 0;
  while (!race.winner()) {
    Race::Side side = race.next(0);
    boxes += side == Challenger;
    race.add(0, side, side == Challenger ? 10'000'000 : 1'000'000, 64);
  }
  EXPECT_EQ(race.winner(), Leader);
  EXPECT_EQ(boxes, 2U);
}

} // namespace
} // namespace weft::host
