// The time that background builds may take. This program has its own copy of the account.
#include "host/tuning/build_queue.h"

#include <gtest/gtest.h>

namespace weft::host {
namespace {

constexpr uint64_t millisecond = 1'000'000;

int buildsGranted(uint64_t kernelMilliseconds, bool isFirstVariant) {
  int count = 0;
  while (reserveBuildTime(50 * millisecond, kernelMilliseconds * millisecond, isFirstVariant)) ++count;
  return count;
}

TEST(AllowanceTest, OtherSchedulesLeaveHalfForTheFirstVariantsOfBusyKernels) {
  EXPECT_EQ(buildsGranted(1000, false), 4);
  EXPECT_EQ(buildsGranted(20, true), 0);
  EXPECT_EQ(buildsGranted(50, true), 4);
  earnBuildTime(1000 * millisecond);
  EXPECT_EQ(buildsGranted(1000, false), 0);
  EXPECT_EQ(buildsGranted(50, true), 1);
}

} // namespace
} // namespace weft::host
