// The integer functions and selections, against 128-bit arithmetic.
#include "batch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::test {
namespace {

using UnsignedWide = unsigned __int128;

void addArithmetic(Batch& batch, Type type) {
  std::vector two{type, type}, three{type, type, type};
  auto highHalf = [=](Wide x, Wide y) -> Wide { return UnsignedWide(x) * UnsignedWide(y) >> type.bits; };
  batch.add("abs(x)", unsignedLike(type), two, fabsl);
  batch.add("abs_diff(x, y)", unsignedLike(type), two, [](Number x, Number y) { return std::fabs(x - y); });
  batch.add("min(x, y)", type, two, fminl);
  batch.add("max(x, y)", type, two, fmaxl);
  batch.add("add_sat(x, y)", type, two, [=](Number x, Number y) { return type.saturate(x + y); });
  batch.add("sub_sat(x, y)", type, two, [=](Number x, Number y) { return type.saturate(x - y); });
  batch.add("hadd(x, y)", type, two, [=](Wide x, Wide y) { return type.wrap((x + y) >> 1); });
  batch.add("rhadd(x, y)", type, two, [=](Wide x, Wide y) { return type.wrap((x + y + 1) >> 1); });
  batch.add("mul_hi(x, y)", type, two, [=](Wide x, Wide y) { return type.wrap(highHalf(x, y)); });
  batch.add("mad_hi(x, y, z)", type, three,
            [=](Wide x, Wide y, Wide z) { return type.wrap(highHalf(x, y) + z); });
  batch.add("mad_sat(x, y, z)", type, three,
            [=](Number x, Number y, Number z) { return type.saturate(std::fma(x, y, z)); });
  batch.add("clamp(x, min(y, z), max(y, z))", type, three,
            [](Number x, Number y, Number z) { return std::clamp(x, std::min(y, z), std::max(y, z)); });
  if (type.bits != 32) return;
  batch.add("mul24(x >> 8, y >> 8)", type, three,
            [=](Wide x, Wide y) { return type.wrap((x >> 8) * (y >> 8)); });
  batch.add("mad24(x >> 8, y >> 8, z)", type, three,
            [=](Wide x, Wide y, Wide z) { return type.wrap((x >> 8) * (y >> 8) + z); });
  // An optimiser that rules out overflow takes a square to be positive.
  batch.add("mul24(z >> 8, z >> 8) >> 31", type, three,
            [=](Wide, Wide, Wide z) { return type.wrap(Wide(type.wrap((z >> 8) * (z >> 8))) >> 31); });
}

void addBitOperations(Batch& batch, Type type, int width) {
  std::vector two{type, type}, three{type, type, type};
  auto bits = [=](Wide x) -> uint64_t { return unsignedLike(type).wrap(x); };
  batch.add("clz(x)", type, two, [=](Wide x) -> Number { return type.bits - std::bit_width(bits(x)); });
  batch.add("ctz(x)", type, two,
            [=](Wide x) -> Number { return std::min(std::countr_zero(bits(x)), type.bits); });
  batch.add("popcount(x)", type, two, [=](Wide x) -> Number { return std::popcount(bits(x)); });
  batch.add("rotate(x, y)", type, two, [=](Wide x, Wide y) {
    Wide shifted = Wide{bits(x)} << (bits(y) % type.bits);
    return type.wrap(shifted | shifted >> type.bits);
  });
  batch.add("bitselect(x, y, z)", type, three,
            [=](Wide x, Wide y, Wide z) { return type.wrap((x & ~z) | (y & z)); });
  batch.add("select(x, y, z)", type, three, [=](Number x, Number y, Wide z) {
    return (width == 1 ? z != 0 : signedLike(type).wrap(z) < 0) ? y : x;
  });
  if (type.bits == 64) return;
  Type wider =
      *std::ranges::find_if(integerTypes, [&](Type t) { return t.bits > type.bits && t.kind == type.kind; });
  batch.add("upsample(x, as_" + std::string(unsignedLike(type).name) + "#(y))", wider, two,
            [=](Wide x, Wide y) { return wider.wrap(x << type.bits | bits(y)); });
}

class Integer : public testing::TestWithParam<int> {};

TEST_P(Integer, MatchesWideArithmetic) {
  Batch batch(GetParam());
  for (Type type : integerTypes) {
    addArithmetic(batch, type);
    addBitOperations(batch, type, GetParam());
  }
  batch.check();
}

INSTANTIATE_TEST_SUITE_P(Builtins, Integer, testing::Values(1, 4), testing::PrintToStringParamName());

TEST(Relational, AnyAndAllTestTheTopBits) {
  Batch batch(1);
  for (Type type : {i8, i64}) {
    std::string vector = "((" + std::string(type.name) + "3)(x, y, z))";
    std::vector three{type, type, type};
    batch.add("any(x)", i32, three, [](Number x) -> Number { return x < 0; });
    batch.add("any" + vector, i32, three,
              [](Number x, Number y, Number z) -> Number { return std::min({x, y, z}) < 0; });
    batch.add("all" + vector, i32, three,
              [](Number x, Number y, Number z) -> Number { return std::max({x, y, z}) < 0; });
  }
  batch.check();
}

TEST(Shuffle, UsesOnlyTheLowBitsOfTheMask) {
  Batch batch(1);
  for (Type type : {u8, f16, f64}) {
    std::string name = type.name, mask = "(" + std::string(unsignedLike(type).name) + "4)(0, 1, x, 0)).z";
    std::vector arguments{unsignedLike(type)};
    batch.add(std::string("shuffle((").append(name).append("8)(1, 2, 3, 4, 5, 6, 7, 8), ").append(mask), type,
              arguments, [](Wide x) -> Number { return x % 8 + 1; });
    batch.add(std::string("shuffle2((")
                  .append(name)
                  .append("2)(1, 2), (")
                  .append(name)
                  .append("2)(3, 4), ")
                  .append(mask),
              type, arguments, [](Wide x) -> Number { return x % 4 + 1; });
  }
  batch.check();
}

} // namespace
} // namespace weft::test
