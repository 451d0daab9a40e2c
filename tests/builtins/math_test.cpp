// The maths functions, against the host's long double ones and within OpenCL's limits on error.
#include "batch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <numbers>

namespace weft::test {
namespace {

constexpr Number pi = std::numbers::pi_v<Number>;

bool isOdd(Number n) { return std::fabs(std::fmod(n, 2)) == 1; }

Number sinPi(Number x) {
  Number whole = std::rint(x);
  if (std::isfinite(x) && x == whole) return std::copysign(0.0L, x);
  return std::sin(pi * (x - whole)) * (isOdd(whole) ? -1 : 1);
}

Number cosPi(Number x) {
  Number result = sinPi(0.5L - std::fabs(std::remainder(x, 2)));
  return result == 0 ? 0 : result;
}

/// glibc's powl on x86 is wrong for (-infinity, -2^63).
Number power(Number x, Number y) {
  return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y);
}

Number powR(Number x, Number y) {
  bool undefined = x < 0 || std::isnan(x) || std::isnan(y) || (y == 0 && (x == 0 || std::isinf(x))) ||
                   (x == 1 && std::isinf(y));
  return undefined ? NAN : std::pow(std::fabs(x), y);
}

Number rootN(Number x, Number n) {
  if (n == 0 || (x < 0 && !isOdd(n))) return NAN;
  return std::copysign(std::pow(std::fabs(x), 1 / n), isOdd(n) ? x : 1);
}

/// The low seven bits of the quotient, with its sign.
Number remquoBits(Number x, Number y) {
  if (!std::isfinite(x) || std::isnan(y) || y == 0) return 0;
  Number reduced = std::fmod(std::fabs(x), 128 * std::fabs(y));
  Number quotient = std::rint((reduced - std::remainder(reduced, y)) / std::fabs(y));
  return std::fmod(quotient, 128) * (std::signbit(x) == std::signbit(y) ? 1 : -1);
}

Number logGammaSign(Number x) {
  if (!std::isfinite(x) || (x <= 0 && x == std::rint(x))) return 0;
  return x < 0 && isOdd(std::floor(x)) ? -1 : 1;
}

struct Function {
  const char* expression;
  Reference reference;
  double ulps;
};

/// The type and the width.
class Math : public testing::TestWithParam<std::pair<Type, int>> {
protected:
  void add(const std::vector<Type>& arguments, const std::vector<Function>& functions) {
    // A half is the float result rounded, and OpenCL's tightest limit for it is 1 ULP.
    for (const Function& f : functions)
      batch.add(f.expression, type, arguments, f.reference, type.bits == 16 ? std::min(f.ulps, 1.0) : f.ulps);
  }

  Type type = GetParam().first;
  Batch batch{GetParam().second};
};

TEST_P(Math, Transcendental) {
  add({type}, {{"sin(x)", sinl, 4},
               {"cos(x)", cosl, 4},
               {"tan(x)", tanl, 5},
               {"(sincos(x, &t), t)", cosl, 4},
               {"sinpi(x)", sinPi, 4},
               {"cospi(x)", cosPi, 4},
               {"tanpi(x)", [](Number x) { return sinPi(x) / cosPi(x); }, 6},
               {"asin(x)", asinl, 4},
               {"acos(x)", acosl, 4},
               {"atan(x)", atanl, 5},
               {"asinpi(x)", [](Number x) { return std::asin(x) / pi; }, 5},
               {"acospi(x)", [](Number x) { return std::acos(x) / pi; }, 5},
               {"atanpi(x)", [](Number x) { return std::atan(x) / pi; }, 5},
               {"sinh(x)", sinhl, 4},
               {"cosh(x)", coshl, 4},
               {"tanh(x)", tanhl, 5},
               {"asinh(x)", asinhl, 4},
               {"acosh(x)", acoshl, 4},
               {"atanh(x)", atanhl, 5},
               {"exp(x)", expl, 3},
               {"exp2(x)", exp2l, 3},
               {"exp10(x)", exp10l, 3},
               {"expm1(x)", expm1l, 3},
               {"log(x)", logl, 3},
               {"log2(x)", log2l, 3},
               {"log10(x)", log10l, 3},
               {"log1p(x)", log1pl, 2},
               {"cbrt(x)", cbrtl, 2},
               {"erf(x)", erfl, 16},
               {"erfc(x)", erfcl, 16},
               {"tgamma(x)", tgammal, 16},
               // OpenCL sets no limit, and near a zero only the absolute error is small.
               {"lgamma(x)", [&](Number x) { return Expectation(lgammal(x), 64 * type.ulp(1)); }, 16}});
  batch.add("(lgamma_r(x, &n), n)", i32, {type}, [](Number x) -> Expectation {
    if (!std::isfinite(x)) return std::nullopt;
    return logGammaSign(x);
  });
  add({type, type}, {{"atan2(x, y)", atan2l, 6},
                     {"atan2pi(x, y)", [](Number x, Number y) { return std::atan2(x, y) / pi; }, 6},
                     {"hypot(x, y)", hypotl, 4},
                     {"pow(x, y)", power, 16},
                     {"powr(x, y)", powR, 16}});
  add({type, i32}, {{"pown(x, y)", powl, 16}, {"rootn(x, y)", rootN, 16}});
  batch.check();
}

TEST_P(Math, Exact) {
  auto fraction = [](Number x) {
    int exponent = 0;
    return std::frexp(x, &exponent);
  };
  auto fract = [&](Number x) {
    if (std::isinf(x) || x == 0) return std::copysign(0.0L, x);
    return std::isnan(x) ? x : std::min(x - std::floor(x), 1 - type.ulp(0.5));
  };
  add({type}, {{"ceil(x)", ceill, 0},
               {"floor(x)", floorl, 0},
               {"trunc(x)", truncl, 0},
               {"rint(x)", rintl, 0},
               {"round(x)", roundl, 0},
               {"sqrt(x)", sqrtl, 0.5},
               {"rsqrt(x)", [](Number x) { return 1 / std::sqrt(x); }, 2},
               {"logb(x)", logbl, 0},
               {"frexp(x, &n)", fraction, 0},
               {"modf(x, &t)", [](Number x) { return std::modf(x, &x); }, 0},
               {"(modf(x, &t), t)", truncl, 0},
               {"fract(x, &t)", fract, 0},
               {"(fract(x, &t), t)", floorl, 0}});
  batch.add("(frexp(x, &n), n)", i32, {type},
            [](Number x) -> Number { return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1; });
  batch.add("ilogb(x)", i32, {type}, [](Number x) -> Number {
    return x == 0 ? INT_MIN : std::isfinite(x) ? std::ilogb(x) : INT_MAX;
  });

  auto next = [&](Number x, Number y) {
    if (std::isnan(x) || std::isnan(y) || x == y) return std::nextafter(x, y);
    return type.round(std::nextafter(x, y), x < y ? Rounding::Up : Rounding::Down);
  };
  auto byMagnitude = [](int sign) {
    return [sign](Number x, Number y) {
      Number lead = sign * (std::fabs(x) - std::fabs(y));
      return Expectation(lead > 0 ? x : lead < 0 ? y : sign * std::fmax(sign * x, sign * y), 0);
    };
  };
  add({type, type}, {{"fmod(x, y)", fmodl, 0},
                     {"remainder(x, y)", remainderl, 0},
                     {"remquo(x, y, &n)", remainderl, 0},
                     {"copysign(x, y)", copysignl, 0},
                     {"fdim(x, y)", fdiml, 0.5},
                     {"nextafter(x, y)", next, 0},
                     {"fmin(x, y)", [](Number x, Number y) { return Expectation(std::fmin(x, y), 0); }, 0},
                     {"fmax(x, y)", [](Number x, Number y) { return Expectation(std::fmax(x, y), 0); }, 0},
                     {"maxmag(x, y)", byMagnitude(1), 0},
                     {"minmag(x, y)", byMagnitude(-1), 0}});
  batch.add("(remquo(x, y, &n), n % 128)", i32, {type, type}, remquoBits);

  auto scale = [](Number x, Number n) {
    return std::ldexp(x, static_cast<int>(std::clamp(n, -3000.0L, 3000.0L)));
  };
  add({type, i32}, {{"ldexp(x, y)", scale, 0}});
  add({type, type, type}, {{"fma(x, y, z)",
                            [&](Number x, Number y, Number z) -> Number {
                              if (type.bits == 64)
                                return std::fma(static_cast<double>(x), static_cast<double>(y),
                                                static_cast<double>(z));
                              return type.bits == 32 ? std::fmaf(x, y, z) : std::fma(x, y, z);
                            },
                            0}});
  add({unsignedLike(type)}, {{"nan(x)", [](Number) -> Number { return NAN; }, 0}});
  batch.check();
}

TEST_P(Math, CommonAndRelational) {
  auto ofNumbers = [](auto choose) {
    return [choose](Number x, Number y) -> Expectation {
      if (!std::isfinite(x) || !std::isfinite(y)) return std::nullopt;
      return {choose(x, y), 0};
    };
  };
  auto clamp = [](Number x, Number low, Number high) -> Expectation {
    if (low > high) return std::nullopt;
    return {std::fmin(std::fmax(x, low), high), 0};
  };
  auto smoothstep = [&](Number x) -> Expectation {
    if (std::isnan(x)) return std::nullopt;
    Number t = std::clamp((x + 1) / 4, 0.0L, 1.0L);
    return {t * t * (3 - 2 * t), 4 * type.ulp(1)};
  };
  auto mix = [&](Number a) -> Expectation {
    if (a >= 0 && a <= 1) return 2 + 3 * a;
    return std::nullopt;
  };
  std::string cast = "(" + std::string(type.name) + "#)";
  batch.add("smoothstep(" + cast + "-1, " + cast + "3, x)", type, {type}, smoothstep);
  batch.add("mix(" + cast + "2, " + cast + "5, x)", type, {type}, mix, 1);
  batch.add("degrees(x)", type, {type}, [](Number x) { return x * 180 / pi; }, 2);
  batch.add("radians(x)", type, {type}, [](Number x) { return x * pi / 180; }, 2);
  add({type}, {{"sign(x)", [](Number x) { return std::isnan(x) ? 0 : x == 0 ? x : x > 0 ? 1 : -1; }, 0}});
  add({type, type}, {{"min(x, y)", ofNumbers(fminl), 0},
                     {"max(x, y)", ofNumbers(fmaxl), 0},
                     {"step(x, y)", [](Number edge, Number x) { return x < edge ? 0.0L : 1.0L; }, 0}});
  add({type, type, type}, {{"clamp(x, y, z)", clamp, 0}});

  bool scalar = GetParam().second == 1;
  auto relation = [&](const char* expression, const std::function<bool(Number, Number)>& holds) {
    batch.add(expression, scalar ? i32 : signedLike(type), {type, type}, [=](Number x, Number y) -> Number {
      return !holds(x, y) ? 0 : scalar ? 1 : -1;
    });
  };
  relation("isequal(x, y)", std::equal_to());
  relation("isnotequal(x, y)", std::not_equal_to());
  relation("isgreater(x, y)", std::greater());
  relation("isgreaterequal(x, y)", std::greater_equal());
  relation("isless(x, y)", std::less());
  relation("islessequal(x, y)", std::less_equal());
  relation("islessgreater(x, y)", [](Number x, Number y) { return std::islessgreater(x, y); });
  relation("isordered(x, y)", [](Number x, Number y) { return !std::isunordered(x, y); });
  relation("isunordered(x, y)", [](Number x, Number y) { return std::isunordered(x, y); });
  relation("isnan(x)", [](Number x, Number) { return std::isnan(x); });
  relation("isinf(x)", [](Number x, Number) { return std::isinf(x); });
  relation("isfinite(x)", [](Number x, Number) { return std::isfinite(x); });
  relation("isnormal(x)", [&](Number x, Number) {
    return std::isfinite(x) && std::fabs(x) >= std::ldexp(1.0L, 1 - type.maxExponent);
  });
  relation("signbit(x)", [](Number x, Number) { return std::signbit(x); });
  batch.check();
}

INSTANTIATE_TEST_SUITE_P(Builtins, Math,
                         testing::Values(std::pair(f16, 1), std::pair(f32, 1), std::pair(f64, 1),
                                         std::pair(f16, 2), std::pair(f32, 3), std::pair(f64, 2)),
                         [](const auto& info) {
                           return info.param.first.name + std::to_string(info.param.second);
                         });

TEST(LargestDoubles, NeitherOverflowEarlyNorLate) {
  constexpr Number largest = std::numeric_limits<double>::max(), divisor = 0x1.1fef51186d727p971;
  // Comparing x with itself hides the first argument from the optimiser.
  Batch batch(1);
  auto add = [&](const std::string& function, const std::string& first, const std::string& second,
                 Number value) {
    batch.add(function + "(x == x ? " + first + " : 1, " + second + ")", f64, {f64},
              [=](Number x) { return std::isnan(x) ? Expectation(std::nullopt) : value; });
  };
  add("pow", "DBL_MAX", "1.0", largest);
  add("pown", "-DBL_MAX", "1", -largest);
  add("pow", "2.0", "1024.0", HUGE_VALL);
  add("pow", "0x1p-1024", "-1.0", HUGE_VALL);
  add("fmod", "DBL_MAX", "0x1.1fef51186d727p971", std::fmod(largest, divisor));
  add("remainder", "DBL_MAX", "0x1.ffffffffffffep971", std::remainder(largest, 0x1.ffffffffffffep971L));
  batch.check();
}

TEST(WideVectors, KeepEachElementInItsPlace) {
  for (int width : {8, 16}) {
    Batch batch(width);
    batch.add("sqrt(x)", f32, {f32}, sqrtl, 0.5);
    batch.add("log(x)", f32, {f32}, logl, 3);
    batch.add("(t = frexp(x, &n), ldexp(t, n))", f32, {f32}, [](Number x) { return x; });
    batch.check();
  }
}

TEST(ReducedPrecision, MeetsTheLimitOfTheHalfFunctions) {
  Batch batch(1);
  auto inRange = [](Number (*function)(Number)) {
    return [function](Number x) -> Expectation {
      if (std::fabs(x) > 0x1p16) return std::nullopt;
      return function(x);
    };
  };
  std::vector<std::pair<std::string, Reference>> functions{
      {"cos(x)", inRange(cosl)},
      {"sin(x)", inRange(sinl)},
      {"tan(x)", inRange(tanl)},
      {"exp(x)", expl},
      {"exp2(x)", exp2l},
      {"exp10(x)", exp10l},
      {"log(x)", logl},
      {"log2(x)", log2l},
      {"log10(x)", log10l},
      {"sqrt(x)", sqrtl},
      {"rsqrt(x)", [](Number x) { return 1 / std::sqrt(x); }},
      {"recip(x)", [](Number x) { return 1 / x; }},
      {"divide(x, y)", std::divides<Number>()},
      {"powr(x, y)", powR}};
  for (const char* prefix : {"half_", "native_"})
    for (const auto& [call, reference] : functions)
      batch.add(prefix + call, f32, {f32, f32}, reference, 8192);
  batch.check();
}

} // namespace
} // namespace weft::test
