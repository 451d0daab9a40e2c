#include "compiler/backends/rtl/logic/floats.h"

#include "compiler/backends/rtl/logic/integers.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

struct Format {
  explicit Format(unsigned width)
      : width(width), exponentBits(width == 16   ? 5
                                   : width == 32 ? 8
                                                 : 11),
        digits(width - exponentBits), bias((1 << (exponentBits - 1)) - 1) {}

  unsigned width;
  unsigned exponentBits;
  /// With the hidden one.
  unsigned digits;
  int bias;
};

/// A finite value is `significand * 2^(exponent - bias - (digits - 1))`.
struct Parts : Format {
  explicit Parts(Wire value)
      : Format(value.width()), sign(value.sign()), magnitude(value.low(width - 1)),
        field(magnitude.from(digits - 1)), fraction(value.low(digits - 1)), isNormal(any(field)),
        // It has room for sums of two, and for a sign.
        exponent(join({field.bit(0) | ~isNormal, field.from(1)}).resize(exponentBits + 3)),
        significand(join({fraction, isNormal})), isSpecial(equal(field, -1)),
        isZero(~isNormal & ~any(fraction)), isInfinite(isSpecial & ~any(fraction)),
        isNan(isSpecial & any(fraction)) {}

  /// Sets the highest bit of the significand, unless that is zero.
  void normalise() {
    Wire zeros = leadingZeros(significand);
    significand = shiftLeft(significand, zeros);
    exponent = exponent - zeros.resize(exponent.width());
  }

  Wire sign, magnitude, field, fraction, isNormal, exponent, significand, isSpecial, isZero, isInfinite,
      isNan;
};

struct Result {
  Wire sign;
  /// Biased, of the highest bit of the significand, whose lowest may be sticky.
  Wire exponent;
  Wire significand;
  Wire isInfinite;
  Wire isNan;
};

/// Requires that the exponent is at least 1.
Wire pack(const Format& format, const Result& result) {
  unsigned fractionBits = format.digits - 1;
  Wire zeros = leadingZeros(result.significand);
  // A subnormal result stops at the least exponent.
  Wire room = result.exponent.resize(std::max(result.exponent.width(), zeros.width())) + -1;
  Wire shift = select(less(room, zeros.resize(room.width())), room.low(zeros.width()), zeros);
  Wire digits = shiftLeftSticky(result.significand, shift, format.digits + 2);
  Wire exponent = result.exponent.resize(room.width()) - shift.resize(room.width());
  Wire overflows = digits.sign() & ~less(exponent, exponent.like(2 * format.bias + 1));
  Wire field = select(digits.sign(), exponent, exponent.like(0)).low(format.exponentBits);
  Wire roundsUp = digits.bit(1) & (digits.bit(0) | digits.bit(2));
  // A carry out of the fraction raises the exponent, if need be to that of infinity.
  Wire rounded = join({digits.bits(2, fractionBits), field}) + roundsUp.resize(format.width - 1);
  Wire special = join({field.number(fractionBits - 1, 0), result.isNan, field.like(-1)});
  return join(
      {select(result.isInfinite | result.isNan | overflows, special, rounded), result.sign & ~result.isNan});
}

/// The exponent has a sign.
Wire packAnySize(const Format& format, Result result) {
  if (unsigned width = result.significand.width(); width < format.digits + 2)
    result.significand = join({result.sign.number(format.digits + 2 - width, 0), result.significand});
  Wire shortfall = result.exponent.like(1) - result.exponent;
  Wire isLarge = shortfall.sign();
  result.significand = shiftRightSticky(result.significand, select(isLarge, shortfall.like(0), shortfall));
  result.exponent = select(isLarge, result.exponent, shortfall.like(1)).low(shortfall.width() - 1);
  return pack(format, result);
}

Wire productOf(const Parts& left, const Parts& right) {
  return multiply(left.significand.resize(2 * left.digits), right.significand.resize(2 * left.digits));
}

/// An exact zero is negative only as the sum of two negative numbers.
Wire signOfSum(Wire sum, Wire sign, Wire subtracts) { return sign & (any(sum) | ~subtracts); }

} // namespace

Wire addFloats(Wire left, Wire right) {
  Wire swaps = less(Parts(left).magnitude, Parts(right).magnitude);
  Parts large(select(swaps, right, left));
  Parts small(select(swaps, left, right));
  Wire subtracts = left.sign() ^ right.sign();
  auto extended = [&](const Parts& parts) { return join({left.number(3, 0), parts.significand}); };
  Wire aligned = shiftRightSticky(extended(small), (large.exponent - small.exponent).low(large.exponentBits));
  unsigned width = aligned.width() + 1;
  // The lowest bits give the carry that completes a negation.
  Wire sum = (join({subtracts, extended(large).resize(width)}) +
              join({subtracts, aligned.resize(width) ^ repeat(subtracts, width)}))
                 .from(1);
  return pack(large, {signOfSum(sum, large.sign, subtracts), large.exponent.low(large.exponentBits + 1) + 1,
                      sum, large.isInfinite, large.isNan | (small.isSpecial & subtracts)});
}

Wire multiplyFloats(Wire left, Wire right) {
  Parts a(left);
  Parts b(right);
  return packAnySize(a, {a.sign ^ b.sign, a.exponent + b.exponent + (1 - a.bias), productOf(a, b),
                         a.isInfinite | b.isInfinite,
                         a.isNan | b.isNan | (a.isInfinite & b.isZero) | (a.isZero & b.isInfinite)});
}

Wire fuseMultiplyAdd(Wire left, Wire right, Wire addend) {
  Parts a(left);
  Parts b(right);
  Parts c(addend);
  // From the top: the addend, two bits, the product, and three bits. The addend moves down to its place. One
  // that should move up dwarfs the product, which then only decides the rounding.
  unsigned below = 2 + 2 * a.digits + 3;
  unsigned width = a.digits + below + 1;
  Wire exponent = a.exponent + b.exponent + (static_cast<int>(a.digits) + 3 - a.bias);
  Wire distance = exponent - c.exponent;
  Wire stays = distance.sign() | a.isZero | b.isZero;
  Wire aligned = shiftRightSticky(join({left.number(below, 0), c.significand}),
                                  select(stays, distance.like(0), distance).low(distance.width() - 1));
  Wire product = join({left.number(3, 0), productOf(a, b)});
  Wire productSign = a.sign ^ b.sign;
  Wire subtracts = productSign ^ c.sign;
  // In ones' complement, product - addend - 1 is the inverse of the magnitude when it is negative.
  Wire partial = product.resize(width) + (aligned.resize(width) ^ repeat(subtracts, width));
  Wire isNegative = subtracts & partial.sign();
  Wire sum = (partial ^ repeat(isNegative, width)) + (subtracts & ~isNegative).resize(width);

  Wire isProductInfinite = a.isInfinite | b.isInfinite;
  Wire isNan = a.isNan | b.isNan | c.isNan | (a.isInfinite & b.isZero) | (a.isZero & b.isInfinite) |
               (isProductInfinite & c.isInfinite & subtracts);
  Wire sign = select(isProductInfinite, productSign,
                     select(c.isInfinite, c.sign, signOfSum(sum, productSign ^ isNegative, subtracts)));
  return pack(a, {sign, select(stays, c.exponent, exponent).low(exponent.width() - 1) + 1, sum,
                  isProductInfinite | c.isInfinite, isNan});
}

Wire divideFloats(Wire left, Wire right) {
  Parts a(left);
  Parts b(right);
  a.normalise();
  b.normalise();
  auto [quotient, remainder] = divideLong(
      a.significand.from(1), join({left.number(a.digits + 2, 0), a.significand.bit(0)}), b.significand);
  Wire digits = join({any(remainder), quotient});
  return packAnySize(a, {a.sign ^ b.sign, a.exponent - b.exponent + a.bias,
                         select(b.isInfinite, digits.like(0), digits), a.isInfinite | b.isZero,
                         a.isNan | b.isNan | (a.isZero & b.isZero) | (a.isInfinite & b.isInfinite)});
}

Wire rootOfFloat(Wire value) {
  Parts a(value);
  a.normalise();
  Wire doubled = a.exponent + a.bias;
  Wire digits = a.significand.resize(a.digits + 1);
  auto [root, remainder] =
      squareRoot(join({value.number(a.digits + 1, 0), select(doubled.bit(0), digits << 1, digits)}));
  return pack(a, {a.sign, doubled.from(1), join({any(remainder), root}), a.isInfinite,
                  a.isNan | (a.sign & ~a.isZero)});
}

Wire resizeFloat(Wire value, unsigned width) {
  Parts a(value);
  Format format(width);
  Result result{a.sign,
                a.exponent.resize(std::max(a.exponentBits, format.exponentBits) + 2) + (format.bias - a.bias),
                a.significand, a.isInfinite, a.isNan};
  return width > a.width ? pack(format, result) : packAnySize(format, result);
}

Wire floatOfInteger(Wire value, bool isSigned, unsigned width) {
  Format format(width);
  Wire never = value.number(1, 0);
  Wire digits = isSigned ? magnitude(value) : value;
  return pack(format,
              {isSigned ? value.sign() : never,
               value.number(format.exponentBits + 4, format.bias + static_cast<int>(value.width()) - 1),
               digits, never, never});
}

Wire integerOfFloat(Wire value, bool isSigned, unsigned width) {
  Parts a(value);
  Wire shift = value.number(a.exponentBits + 5, a.bias + static_cast<int>(width) - 1) -
               a.exponent.resize(a.exponentBits + 5);
  Wire whole =
      shiftRight(join({value.number(width, 0), a.significand}).high(width), shift.low(shift.width() - 1));
  Wire overflows = shift.sign() | a.isSpecial | (isSigned ? whole.sign() : a.sign);
  Wire limit = isSigned ? join({repeat(~a.sign, width - 1), a.sign}) : repeat(~a.sign, width);
  return select(a.isNan, whole.like(0), select(overflows, limit, isSigned ? negateIf(a.sign, whole) : whole));
}

Wire roundFloat(Wire value, Rounding rounding) {
  Parts a(value);
  Wire power = a.exponent + -a.bias;
  Wire isBelowOne = power.sign();
  Wire mask = shiftRight(a.fraction.like(-1), power.low(a.exponentBits)).resize(a.width - 1);
  Wire unit = mask + 1;
  Wire half = select(isBelowOne, equal(power, -1), any(a.magnitude & (unit >> 1)));
  Wire rest = select(isBelowOne, select(half, any(a.fraction), ~a.isZero), any(a.magnitude & (mask >> 1)));
  Wire isOdd = ~isBelowOne & any(a.significand & unit.low(a.digits));
  std::array grows{a.sign & (half | rest), ~a.sign & (half | rest), value.number(1, 0), half & (rest | isOdd),
                   half};
  Wire one = a.magnitude.like(a.bias) << (a.digits - 1);
  Wire step = select(grows[static_cast<size_t>(rounding)], select(isBelowOne, one, unit), one.like(0));
  return join({select(isBelowOne, one.like(0), a.magnitude & ~mask) + step, a.sign});
}

Wire compareFloats(Wire left, Wire right) {
  Parts a(left);
  Parts b(right);
  Wire isUnordered = a.isNan | b.isNan;
  Wire isEqual = equal(left, right) | (a.isZero & b.isZero);
  Wire differs = ~isUnordered & ~isEqual;
  Wire isLess = select(a.sign ^ b.sign, a.sign, less(a.magnitude, b.magnitude) ^ a.sign);
  return join({isEqual & ~isUnordered, differs & ~isLess, differs & isLess, isUnordered});
}

Wire classifyFloat(Wire value) {
  Parts a(value);
  Wire sizes = join({a.isZero, ~a.isNormal & ~a.isZero, a.isNormal & ~a.isSpecial, a.isInfinite});
  return join({a.isNan & ~a.fraction.sign(), a.isNan & a.fraction.sign(),
               reverseParts(sizes, 1) & repeat(a.sign, 4), sizes & repeat(~a.sign, 4)});
}

Wire extremeOfFloats(Wire left, Wire right, bool wantsGreater) {
  return select(compareFloats(right, left).bit(wantsGreater ? 1 : 2) | Parts(left).isNan, right, left);
}

} // namespace weft::compiler::rtl
