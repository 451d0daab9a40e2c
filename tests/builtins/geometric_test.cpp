// The geometric functions, above all where a sum of squares overflows or underflows.
#include "batch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace weft::test {
namespace {

Number norm(Number x, Number y, Number z, Number w) { return std::sqrt(x * x + y * y + z * z + w * w); }

/// The first element of the unit vector.
Number normalized(Number x, Number y, Number z) {
  Number length = norm(x, y, z, 0);
  if (length == 0) return x;
  if (!std::isinf(length)) return x / length;
  auto direction = [](Number v) { return std::copysign(std::isinf(v) ? 1.0L : 0.0L, v); };
  return normalized(direction(x), direction(y), direction(z));
}

/// a * b + c * d, whose rounding errors are relative to the products.
Expectation sumOfProducts(Type type, Number a, Number b, Number c, Number d) {
  Number size = std::fabs(a * b) + std::fabs(c * d);
  if (!std::isfinite(type.round(size))) return std::nullopt;
  return {a * b + c * d, 2 * type.ulp(size)};
}

class Geometric : public testing::TestWithParam<Type> {
protected:
  /// In `expression`, `@` stands for the type.
  void add(std::string expression, Reference reference, double ulps) {
    Type type = GetParam();
    for (size_t at = 0; (at = expression.find('@')) != std::string::npos;)
      expression.replace(at, 1, type.name);
    batch.add(expression, type, {type, type, type, type}, std::move(reference), ulps);
  }

  Batch batch{1};
};

TEST_P(Geometric, HoldsOverTheWholeRange) {
  Type type = GetParam();
  add("length(x)", fabsl, 0);
  add("length((@2)(x, y))", [](Number x, Number y) { return norm(x, y, 0, 0); }, 2);
  add("length((@3)(x, y, z))", [](Number x, Number y, Number z) { return norm(x, y, z, 0); }, 3);
  add("length((@4)(x, y, z, w))", norm, 3);
  add(
      "distance((@2)(x, y), (@2)(z, w))",
      [](Number x, Number y, Number z, Number w) { return norm(x - z, y - w, 0, 0); }, 3);
  add("normalize(x)", [](Number x) { return normalized(x, 0, 0); }, 0);
  add("normalize((@2)(x, y)).x", [](Number x, Number y) { return normalized(x, y, 0); }, 4);
  add("normalize((@3)(y, z, x)).z", normalized, 5);
  add(
      "dot((@4)(x, 0, 0, z), (@4)(y, 0, 0, w))",
      [=](Number x, Number y, Number z, Number w) { return sumOfProducts(type, x, y, z, w); }, 0);

  auto determinant = [=](Number x, Number y, Number z, Number w) { return sumOfProducts(type, x, w, -y, z); };
  add("cross((@3)(0, x, y), (@3)(0, z, w)).x", determinant, 0);
  add("cross((@3)(y, 0, x), (@3)(w, 0, z)).y", determinant, 0);
  add("cross((@4)(x, y, 0, 1), (@4)(z, w, 0, 1)).z", determinant, 0);
  add("cross((@4)(x), (@4)(y)).w", [](Number) { return 0.0L; }, 0);

  if (type.bits == 32) {
    auto moderate = [](auto reference) {
      return [=](Number x, Number y) -> Expectation {
        Number length = norm(x, y, 0, 0);
        if (length != 0 && !(length > 0x1p-60 && length < 0x1p60)) return std::nullopt;
        return reference(x, y);
      };
    };
    add("fast_length((@2)(x, y))", moderate(hypotl), 8192);
    add("fast_distance((@2)(x, 0), (@2)(0, y))", moderate(hypotl), 8192);
    add("fast_normalize((@2)(x, y)).x", moderate([](Number x, Number y) { return normalized(x, y, 0); }),
        8192);
  }
  batch.check();
}

INSTANTIATE_TEST_SUITE_P(Builtins, Geometric, testing::ValuesIn(floatTypes),
                         [](const auto& info) { return std::string(info.param.name); });

} // namespace
} // namespace weft::test
