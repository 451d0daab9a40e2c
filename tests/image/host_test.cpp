#include "image/native_target.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace weft::image {
namespace {

#if defined(__x86_64__)
bool has(std::string_view feature) { return std::ranges::count(hostFeatures(), feature) == 1; }

TEST(Host, AgreesWithTheCompilersRuntime) {
  EXPECT_EQ(has("sse4.2"), bool(__builtin_cpu_supports("sse4.2")));
  EXPECT_EQ(has("avx2"), bool(__builtin_cpu_supports("avx2")));
  EXPECT_EQ(has("fma"), bool(__builtin_cpu_supports("fma")));
  EXPECT_EQ(has("bmi2"), bool(__builtin_cpu_supports("bmi2")));
  EXPECT_EQ(has("avx512vl"), bool(__builtin_cpu_supports("avx512vl")));
}
#endif

TEST(Host, RunsOnlyCodeThatFits) {
  NativeCode code;
  code.triple = hostTriple();
  EXPECT_TRUE(runsOnHost(code));
  code.features = hostFeatures();
  EXPECT_TRUE(runsOnHost(code));

  NativeCode foreign = code;
  foreign.triple = "riscv64-unknown-linux-gnu";
  EXPECT_FALSE(runsOnHost(foreign));
  code.features.emplace_back("an-extension-of-the-future");
  EXPECT_FALSE(runsOnHost(code));
}

TEST(Host, FingerprintCoversEveryFeature) {
  for (const std::string& feature : hostFeatures())
    EXPECT_NE(hostFingerprint().find(' ' + feature), std::string::npos) << feature;
}

} // namespace
} // namespace weft::image
