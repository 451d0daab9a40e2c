#include "compiler/backends/rtl/logic/integers.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// What the multipliers of every family take.
constexpr unsigned factorBits = 18;
/// A product of no more pairs of bits is smaller and faster in logic than the way to a multiplier.
constexpr unsigned mostBitsInLogic = 24;
/// One step of a shifter chooses among four.
constexpr unsigned digitBits = 2;

Wire shiftByDigit(Op op, Wire value, Wire amount, unsigned first) {
  Wire digit = amount.bits(first, std::min(digitBits, amount.width() - first));
  auto shifted = [&](uint64_t times) {
    unsigned count = std::min<uint64_t>(times << first, value.width());
    if (op != Op::SignedShiftRight) return op == Op::ShiftLeft ? value << count : value >> count;
    return value.from(std::min(count, value.width() - 1)).resizeSigned(value.width());
  };
  if (digit.constant()) return shifted(digit.constant()->getZExtValue());
  if (digit.width() == 1 || value.constant())
    return pick(digit, to_vector(map_range(seq(1U << digit.width()), shifted)));
  unsigned needed = op == Op::SignedShiftRight ? value.width()
                    : op == Op::ShiftRight     ? value.activeBits()
                                               : std::min(value.width(), value.activeBits() + (3 << first));
  return make(value.graph(), op, needed, {value.low(needed), join({value.number(first, 0), digit})})
      .resize(value.width());
}

/// The bits of an amount that can leave anything of the value.
unsigned usefulBits(Wire value, Wire amount) {
  return std::min(amount.activeBits(), Log2_32_Ceil(value.width()));
}

Wire shift(Op op, Wire value, Wire amount) {
  Wire fill = op == Op::SignedShiftRight ? repeat(value.sign(), value.width()) : value.like(0);
  unsigned useful = usefulBits(value, amount);
  for (unsigned first = 0; first < useful; first += digitBits)
    value = shiftByDigit(op, value, amount.low(useful), first);
  return select(any(amount.from(useful)), fill, value);
}

Wire jam(Wire value, Wire sticky) { return join({value.bit(0) | sticky, value.from(1)}); }

/// Whether all bits are clear, and otherwise the count. The width is a power of two.
std::pair<Wire, Wire> countInHalves(Wire value) {
  if (value.width() == 1) return {~value, value.number(0, 0)};
  auto [isHighClear, high] = countInHalves(value.high(value.width() / 2));
  auto [isLowClear, low] = countInHalves(value.low(value.width() / 2));
  return {value.width() <= 4 ? ~any(value) : isHighClear & isLowClear,
          join({select(isHighClear, low, high), isHighClear})};
}

Wire sum(Wires terms) {
  return reduce(std::move(terms), [](Wire left, Wire right) { return left + right; });
}

/// By shifts and sums, if the factor has few runs of ones.
Wire multiplyByConstant(Wire value, APInt factor) {
  constexpr size_t mostTerms = 3;
  SmallVector<std::pair<unsigned, bool>> digits;
  while (!factor.isZero()) {
    unsigned lowest = factor.countr_zero();
    bool isNegative = factor.lshr(lowest).countr_one() > 2;
    APInt digit = APInt::getOneBitSet(factor.getBitWidth(), lowest);
    factor += isNegative ? digit : -digit;
    digits.emplace_back(lowest, isNegative);
  }
  if (digits.size() > mostTerms) return {};
  std::array<Wires, 2> terms{Wires{value.like(0)}, Wires{value.like(0)}};
  for (auto [count, isNegative] : digits) terms[isNegative].push_back(value << count);
  return sum(terms[0]) - sum(terms[1]);
}

Wire multiplyPieces(Wire left, Wire right, unsigned width) {
  width = std::min(width, left.width() + right.width());
  left = left.low(std::min(width, left.width()));
  right = right.low(std::min(width, right.width()));
  if (left.width() < right.width()) std::swap(left, right);
  if (right.width() == 1 || left.width() * right.width() <= mostBitsInLogic) {
    Wires rows;
    for (unsigned bit : seq(right.width()))
      rows.push_back((left & repeat(right.bit(bit), left.width())).resize(width) << bit);
    return sum(rows);
  }
  return make(left.graph(), Op::Multiply, width, {left, right});
}

} // namespace

Wire reduce(Wires values, function_ref<Wire(Wire, Wire)> combine) {
  while (values.size() > 1) {
    Wires next;
    for (size_t index = 0; index < values.size(); index += 2)
      next.push_back(index + 1 < values.size() ? combine(values[index], values[index + 1]) : values[index]);
    values = std::move(next);
  }
  return values.front();
}

Wire pick(Wire index, ArrayRef<Wire> choices) {
  if (choices.size() == 1 || index.width() == 0) return choices.front();
  unsigned bit = std::min(Log2_32_Ceil(choices.size()), index.width()) - 1;
  auto half = [&](bool isHigh) {
    return pick(index.low(bit), isHigh ? choices.drop_front(1 << bit) : choices.take_front(1 << bit));
  };
  if (Wire known = index.bit(bit); known.constant()) return half(known.isOnes());
  Wire low = half(false);
  return select(index.bit(bit), half(true), low);
}

Wire shiftLeft(Wire value, Wire amount) { return shift(Op::ShiftLeft, value, amount); }

Wire shiftRight(Wire value, Wire amount, bool isSigned) {
  return shift(isSigned && !value.sign().isZero() ? Op::SignedShiftRight : Op::ShiftRight, value, amount);
}

Wire shiftRightSticky(Wire value, Wire amount) {
  unsigned useful = usefulBits(value, amount);
  Wire whole = any(value).resize(value.width());
  Wire sticky = value.number(1, 0);
  for (unsigned first = 0; first < useful; first += digitBits) {
    Wires lost;
    for (unsigned times : seq(1U << digitBits))
      lost.push_back(any(value.low(std::min(times << first, value.width()))));
    sticky = sticky | pick(amount.bits(first, std::min(digitBits, useful - first)), lost);
    value = shiftByDigit(Op::ShiftRight, value, amount.low(useful), first);
  }
  return select(any(amount.from(useful)), whole, jam(value, sticky));
}

Wire shiftLeftSticky(Wire value, Wire amount, unsigned count) {
  if (value.width() < count) value = join({value.number(count - value.width(), 0), value});
  Wire sticky = value.number(1, 0);
  // The longest shifts come first. After each, fewer bits can still reach the result.
  for (unsigned bit : reverse(seq(amount.activeBits()))) {
    unsigned kept = std::min(value.width(), count + (1U << bit) - 1);
    auto lost = [&](Wire whole) { return any(whole.low(whole.width() - kept)); };
    Wire shifted = value << (1U << bit);
    sticky = sticky | select(amount.bit(bit), lost(shifted), lost(value));
    value = select(amount.bit(bit), shifted.high(kept), value.high(kept));
  }
  return jam(value.high(count), sticky | any(value.low(value.width() - count)));
}

Wire leadingZeros(Wire value) {
  unsigned padding = PowerOf2Ceil(value.width()) - value.width();
  if (padding) return countInHalves(join({value.number(padding, -1), value})).second;
  auto [isClear, count] = countInHalves(value);
  return join({select(isClear, count.like(0), count), isClear});
}

Wire countOnes(Wire value) {
  Wires bits;
  for (unsigned bit : seq(value.width())) bits.push_back(value.bit(bit).resize(Log2_32(value.width()) + 1));
  return sum(bits);
}

Wire reverseParts(Wire value, unsigned partWidth) {
  Wires parts;
  for (unsigned end = value.width(); end != 0; end -= partWidth)
    parts.push_back(value.bits(end - partWidth, partWidth));
  return join(parts);
}

Wire multiply(Wire left, Wire right) {
  unsigned width = left.width();
  if (left.constant()) std::swap(left, right);
  if (left.constant()) return constant(left.graph(), *left.constant() * *right.constant());
  if (Wire product = right.constant() ? multiplyByConstant(left, *right.constant()) : Wire()) return product;
  if (unsigned zeros = left.trailingZeros() + right.trailingZeros()) {
    if (zeros >= width) return left.like(0);
    return join({left.number(zeros, 0), multiply(left.bits(left.trailingZeros(), width - zeros),
                                                 right.bits(right.trailingZeros(), width - zeros))});
  }
  unsigned signedWidth = left.signedBits() + right.signedBits();
  if (std::max(left.signedBits(), right.signedBits()) <= factorBits &&
      signedWidth < std::min(width, left.activeBits() + right.activeBits()))
    return make(left.graph(), Op::SignedMultiply, signedWidth,
                {left.low(left.signedBits()), right.low(right.signedBits())})
        .resizeSigned(width);
  auto pieceOf = [](Wire factor, unsigned first) {
    return factor.bits(first, std::min(factorBits, factor.activeBits() - first));
  };
  unsigned needed = std::min(width, left.activeBits() + right.activeBits());
  Wires terms;
  for (unsigned row = 0; row < left.activeBits(); row += factorBits)
    for (unsigned column = 0; column < right.activeBits() && row + column < needed; column += factorBits)
      terms.push_back(
          multiplyPieces(pieceOf(left, row), pieceOf(right, column), needed - row - column).resize(needed)
          << (row + column));
  return sum(terms).resize(width);
}

Division divideLong(Wire start, Wire dividend, Wire divisor) {
  unsigned width = divisor.width();
  Wire remainder = start.resize(width);
  Wires digits(dividend.width());
  for (unsigned bit : reverse(seq(dividend.width()))) {
    Wire trial = join({dividend.bit(bit), remainder});
    unsigned active = std::max(trial.activeBits(), 1U);
    Wire difference = trial.low(active).resize(active + 1) - divisor.resize(active).resize(active + 1);
    digits[bit] = ~difference.sign() & ~any(divisor.from(std::min(active, width)));
    remainder = select(digits[bit], difference.low(active).resize(width), trial.low(width));
  }
  return {join(digits), remainder};
}

Division divideByConstant(Wire dividend, const APInt& divisor) {
  unsigned width = dividend.width();
  if (divisor.isPowerOf2())
    return {dividend >> divisor.logBase2(), dividend.low(divisor.logBase2()).resize(width)};
  // The reciprocal, rounded up, is exact enough with this many bits after the point.
  unsigned places = dividend.activeBits() + divisor.ceilLogBase2();
  unsigned wide = places + width + 1;
  APInt reciprocal = APInt::getOneBitSet(wide, places).udiv(divisor.zext(wide)) + 1;
  Wire quotient = multiply(dividend.resize(wide), constant(dividend.graph(), reciprocal)).bits(places, width);
  unsigned used = divisor.getActiveBits();
  Wire multiple = multiply(quotient.low(used), constant(dividend.graph(), divisor.trunc(used)));
  return {quotient, (dividend.low(used) - multiple).resize(width)};
}

Division squareRoot(Wire value) {
  Wire root = value.number(0, 0);
  Wire remainder = value.number(1, 0);
  for (unsigned end = value.width(); end != 0; end -= 2) {
    Wire trial = join({value.bits(end - 2, 2), remainder});
    Wire difference =
        trial.resize(trial.width() + 1) - join({value.number(2, 1), root}).resize(trial.width() + 1);
    root = join({~difference.sign(), root});
    remainder = select(difference.sign(), trial.low(root.width() + 1), difference.low(root.width() + 1));
  }
  return {root, remainder};
}

} // namespace weft::compiler::rtl
