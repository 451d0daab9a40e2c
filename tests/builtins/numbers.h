// OpenCL C's scalar types on the host. A long double holds any value of any of them exactly.
#pragma once

#include <array>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace weft::test {

using Number = long double;
using Wide = __int128;

enum class Rounding { Nearest, TowardZero, Up, Down };

/// `value` rounded to an integer.
Number roundToInteger(Number value, Rounding rounding);

struct Type {
  enum class Kind { Signed, Unsigned, Float };

  const char* name;
  int bits;
  Kind kind;
  /// Of a floating-point type: the bits of its significand, and the exponent of its largest numbers.
  int digits = 0;
  int maxExponent = 0;

  bool isFloat() const { return kind == Kind::Float; }
  size_t size() const { return bits / 8; }
  Number lowest() const;
  Number highest() const;

  /// The gap between floating-point numbers at `value`.
  Number ulp(Number value) const;
  Number round(Number value, Rounding rounding = Rounding::Nearest) const;
  /// The integer of this type with the low bits of `value`.
  Number wrap(Wide value) const;
  Number saturate(Number value) const;

  void store(Number value, std::byte* to) const;
  Number load(const std::byte* from) const;

  /// The values at which functions tend to go wrong.
  std::vector<Number> edges() const;
  /// A mixture of values of any size, of everyday size, and next to a tie in a narrower type.
  Number random(std::mt19937_64& generator) const;
};

constexpr Type i8{"char", 8, Type::Kind::Signed}, u8{"uchar", 8, Type::Kind::Unsigned};
constexpr Type i16{"short", 16, Type::Kind::Signed}, u16{"ushort", 16, Type::Kind::Unsigned};
constexpr Type i32{"int", 32, Type::Kind::Signed}, u32{"uint", 32, Type::Kind::Unsigned};
constexpr Type i64{"long", 64, Type::Kind::Signed}, u64{"ulong", 64, Type::Kind::Unsigned};
constexpr Type f16{"half", 16, Type::Kind::Float, 11, 15};
constexpr Type f32{"float", 32, Type::Kind::Float, 24, 127};
constexpr Type f64{"double", 64, Type::Kind::Float, 53, 1023};

constexpr std::array integerTypes{i8, u8, i16, u16, i32, u32, i64, u64};
constexpr std::array floatTypes{f16, f32, f64};
constexpr std::array allTypes{i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64};

/// The integer types of the same size as `type`.
Type signedLike(Type type);
Type unsignedLike(Type type);

} // namespace weft::test
