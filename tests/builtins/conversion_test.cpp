// Conversions between all types, with each rounding mode and with saturation.
#include "batch.h"

#include <gtest/gtest.h>

namespace weft::test {
namespace {

constexpr std::array<std::pair<const char*, Rounding>, 4> modes{{{"_rte", Rounding::Nearest},
                                                                 {"_rtz", Rounding::TowardZero},
                                                                 {"_rtp", Rounding::Up},
                                                                 {"_rtn", Rounding::Down}}};

void addConversions(Batch& batch, Type to, Type from) {
  auto add = [&](const std::string& suffix, Reference reference) {
    batch.add("convert_" + std::string(to.name) + "#" + suffix + "(x)", to, {from}, std::move(reference));
  };
  if (to.isFloat()) {
    for (auto [suffix, mode] : modes) add(suffix, [=](Number x) { return to.round(x, mode); });
    return;
  }
  if (!from.isFloat()) {
    add("", [=](Wide x) { return to.wrap(x); });
    add("_sat", [=](Number x) { return to.saturate(x); });
    return;
  }
  auto inRange = [=](Rounding mode) {
    return [=](Number x) -> Expectation {
      Number whole = roundToInteger(x, mode);
      if (whole != to.saturate(whole)) return std::nullopt;
      return whole;
    };
  };
  add("", inRange(Rounding::TowardZero));
  add("_rte", inRange(Rounding::Nearest));
  for (auto [suffix, mode] : modes)
    add("_sat" + std::string(suffix), [=](Number x) { return to.saturate(roundToInteger(x, mode)); });
}

TEST(Conversion, Scalars) {
  Batch batch(1);
  for (Type from : allTypes)
    for (Type to : allTypes) addConversions(batch, to, from);
  batch.check();
}

TEST(Conversion, Vectors) {
  Batch batch(2);
  for (Type from : {i8, u32, i64, f16, f32, f64})
    for (Type to : {u8, i32, u64, f16, f32, f64}) addConversions(batch, to, from);
  batch.check();
}

} // namespace
} // namespace weft::test
