// The time that background builds may take.
#include "host/tuning/build_budget.h"

#include <gtest/gtest.h>

namespace weft::host {
namespace {

constexpr uint64_t millisecond = 1'000'000;

int buildsGranted(bool likelyToGain) {
  int count = 0;
  while (cpuBudget.reserve(50 * millisecond, likelyToGain)) ++count;
  return count;
}

TEST(AllowanceTest, OtherSchedulesLeaveHalfForTheFirstVariantsOfBusyKernels) {
  EXPECT_EQ(buildsGranted(false), 4);
  EXPECT_EQ(buildsGranted(true), 4);
  cpuBudget.earn(1000 * millisecond);
  EXPECT_EQ(buildsGranted(false), 0);
  EXPECT_EQ(buildsGranted(true), 1);
}

} // namespace
} // namespace weft::host
