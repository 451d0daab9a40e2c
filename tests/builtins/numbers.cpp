#include "numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace weft::test {

static_assert(std::numeric_limits<Number>::digits >= 64 && std::endian::native == std::endian::little);

Number roundToInteger(Number value, Rounding rounding) {
  switch (rounding) {
  case Rounding::TowardZero: return std::trunc(value);
  case Rounding::Up: return std::ceil(value);
  case Rounding::Down: return std::floor(value);
  default: return std::rint(value);
  }
}

Number Type::lowest() const { return kind == Kind::Unsigned ? 0 : isFloat() ? -highest() : -highest() - 1; }

Number Type::highest() const {
  if (isFloat()) return std::ldexp(2 - std::ldexp(1.0L, 1 - digits), maxExponent);
  return ~uint64_t{0} >> (64 - bits + (kind == Kind::Signed ? 1 : 0));
}

Number Type::ulp(Number value) const {
  return std::ldexp(1.0L, std::clamp(std::ilogb(value), 1 - maxExponent, maxExponent) - digits + 1);
}

Number Type::round(Number value, Rounding rounding) const {
  if (!isFloat() || !std::isfinite(value)) return value;
  Number step = ulp(value), rounded = roundToInteger(value / step, rounding) * step;
  if (std::fabs(rounded) <= highest()) return rounded;
  bool outward = rounding == Rounding::Nearest || rounding == (value > 0 ? Rounding::Up : Rounding::Down);
  return std::copysign(outward ? HUGE_VALL : highest(), value);
}

Number Type::wrap(Wide value) const {
  uint64_t top = static_cast<uint64_t>(value) << (64 - bits);
  if (kind == Kind::Signed) return static_cast<int64_t>(top) >> (64 - bits);
  return top >> (64 - bits);
}

Number Type::saturate(Number value) const {
  return std::isnan(value) ? 0 : std::clamp(value, lowest(), highest());
}

void Type::store(Number value, std::byte* to) const {
  uint64_t pattern = 0;
  if (!isFloat())
    pattern = static_cast<Wide>(value);
  else if (bits == 16)
    pattern = std::bit_cast<uint16_t>(static_cast<_Float16>(static_cast<float>(value)));
  else if (bits == 32)
    pattern = std::bit_cast<uint32_t>(static_cast<float>(value));
  else
    pattern = std::bit_cast<uint64_t>(static_cast<double>(value));
  std::memcpy(to, &pattern, size());
}

Number Type::load(const std::byte* from) const {
  uint64_t pattern = 0;
  std::memcpy(&pattern, from, size());
  if (!isFloat()) return wrap(pattern);
  if (bits == 16) return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(pattern)));
  if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(pattern));
  return std::bit_cast<double>(pattern);
}

std::vector<Number> Type::edges() const {
  std::vector<Number> values;
  if (isFloat()) {
    Number normal = std::ldexp(1.0L, 1 - maxExponent), integral = std::ldexp(1.0L, digits);
    Number overflow = std::log(highest()), underflow = std::log(ulp(0));
    values = {
        ulp(0),        3 * ulp(0),           normal - ulp(0),    normal,    1 - ulp(0.5), 1 + ulp(1),
        integral,      integral - 1,         integral / 2 - 0.5, highest(), HUGE_VALL,    overflow + 0.5,
        underflow + 2, std::sqrt(highest()), std::sqrt(normal)};
    values.insert(values.end(), {0,     0.25,  0.5,    1,      1.5,    2,      2.5,     3,
                                 9.5,   12,    27,     34.5,   127.5,  171.5,  175.25,  255.5,
                                 65519, 65520, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p414, 0x1p661});
    for (Number limit : {overflow, std::log2(highest()), std::log10(highest()), std::log(2 * highest())})
      values.push_back(round(limit, Rounding::Down));
    for (Number& value : values) value = round(value);
    for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
    values.push_back(NAN);
    return values;
  }
  for (int bit : {0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63})
    if (bit < bits)
      for (int offset : {-1, 0, 1})
        for (int sign : {1, -1}) values.push_back(wrap(sign * ((Wide{1} << bit) + offset)));
  return values;
}

Number Type::random(std::mt19937_64& generator) const {
  uint64_t pattern = generator();
  auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
  Number unit = std::ldexp(static_cast<Number>(static_cast<int64_t>(pattern)), -63);
  switch (below(4)) {
  case 0: return load(reinterpret_cast<const std::byte*>(&pattern));
  case 1: return isFloat() ? round(std::ldexp(unit, below(4))) : wrap(below(41) - 20);
  case 2: return isFloat() ? round(std::ldexp(unit, below(24) - 12)) : wrap(pattern >> below(64));
  default:
    int kept = below(2) == 0 ? f16.digits + 1 : f32.digits + 1, nudge = below(3) - 1;
    Number tie = std::trunc(std::ldexp(unit, kept));
    if (!isFloat()) return wrap(static_cast<Wide>(std::ldexp(tie, below(40))) + nudge);
    tie = std::ldexp(tie, below(44) - 26 - kept);
    return round(tie + nudge * ulp(tie));
  }
}

Type signedLike(Type type) { return integerTypes[2 * std::countr_zero(type.size())]; }
Type unsignedLike(Type type) { return integerTypes[2 * std::countr_zero(type.size()) + 1]; }

} // namespace weft::test
