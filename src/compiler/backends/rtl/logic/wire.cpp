#include "compiler/backends/rtl/logic/wire.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

Wires partsOf(Wire value) {
  if (value.op() != Op::Join) return {value};
  return to_vector<4>(map_range(value.node().operands, [&](NodeId id) { return Wire(value.graph(), id); }));
}

/// One wire for two that lie side by side, if there is one.
Wire fuse(Wire low, Wire high) {
  if (low.constant() && high.constant())
    return constant(low.graph(), high.constant()->concat(*low.constant()));
  if (low.op() == Op::Slice && high.op() == Op::Slice && isSame(low.operand(0), high.operand(0)) &&
      low.node().index + low.width() == high.node().index)
    return low.operand(0).bits(low.node().index, low.width() + high.width());
  return {};
}

/// Where a bitwise operation on `value` turns from logic into wiring, or back.
void findCuts(Wire value, SmallVectorImpl<unsigned>& cuts) {
  // A word with more runs of bits reads better as a mask.
  constexpr size_t mostCutsInWord = 2;
  unsigned first = 0;
  for (Wire part : partsOf(value)) {
    if (std::optional<APInt> bits = part.constant()) {
      SmallVector<unsigned> inner;
      for (unsigned bit = 1; bit < part.width(); ++bit)
        if ((*bits)[bit] != (*bits)[bit - 1]) inner.push_back(first + bit);
      if (inner.size() <= mostCutsInWord || part.width() > 64) append_range(cuts, inner);
      cuts.append({first, first + part.width()});
    }
    first += part.width();
  }
}

bool areOpposite(Wire left, Wire right) {
  return (left.op() == Op::Not && isSame(left.operand(0), right)) ||
         (right.op() == Op::Not && isSame(right.operand(0), left));
}

/// A constant comes second.
void order(Wire& left, Wire& right) {
  assert(left.width() == right.width());
  if (std::pair(left.op() == Op::Constant, left.id()) > std::pair(right.op() == Op::Constant, right.id()))
    std::swap(left, right);
}

Wire bitwise(Op op, Wire left, Wire right) {
  order(left, right);
  if (std::optional<APInt> a = left.constant(), b = right.constant(); a && b)
    return constant(left.graph(), op == Op::And ? *a & *b : op == Op::Or ? *a | *b : *a ^ *b);
  if (right.isZero()) return op == Op::And ? right : left;
  if (right.isOnes()) return op == Op::And ? left : op == Op::Or ? right : ~left;
  if (isSame(left, right)) return op == Op::Xor ? left.like(0) : left;
  if (areOpposite(left, right)) return left.like(op == Op::And ? 0 : -1);
  SmallVector<unsigned> cuts{0, left.width()};
  findCuts(left, cuts);
  findCuts(right, cuts);
  sort(cuts);
  cuts.erase(unique(cuts), cuts.end());
  if (cuts.size() == 2) return make(left.graph(), op, left.width(), {left, right});
  Wires parts;
  for (auto [first, end] : zip(cuts, drop_begin(cuts)))
    parts.push_back(bitwise(op, left.bits(first, end - first), right.bits(first, end - first)));
  return join(parts);
}

unsigned activeBitsOf(Wire left, Wire right) { return std::max(left.activeBits(), right.activeBits()); }
unsigned signedBitsOf(Wire left, Wire right) { return std::max(left.signedBits(), right.signedBits()); }

} // namespace

std::optional<APInt> Wire::constant() const {
  return op() == Op::Constant ? std::optional(node().value) : std::nullopt;
}

unsigned Wire::activeBits() const {
  if (op() == Op::Constant) return node().value.getActiveBits();
  if (op() != Op::Join) return width();
  Wire top = operand(node().operands.size() - 1);
  return width() - top.width() + top.activeBits();
}

unsigned Wire::signedBits() const {
  if (op() == Op::Constant) return width() ? node().value.getSignificantBits() : 0;
  if (op() == Op::Repeat) return 1;
  if (op() != Op::Join) return width();
  Wire top = operand(node().operands.size() - 1);
  Wire below = operand(node().operands.size() - 2);
  bool extendsSign = top.op() == Op::Repeat && isSame(top.operand(0), below.sign());
  return width() - top.width() + (extendsSign ? 0 : top.signedBits());
}

unsigned Wire::trailingZeros() const {
  return op() == Op::Constant ? node().value.countr_zero()
         : op() == Op::Join   ? operand(0).trailingZeros()
                              : 0;
}

Wire Wire::bits(unsigned first, unsigned count) const {
  assert(first + count <= width());
  if (count == width()) return *this;
  if (count == 0) return number(0, 0);
  switch (op()) {
  case Op::Constant: return rtl::constant(graph(), node().value.extractBits(count, first));
  case Op::Slice: return operand(0).bits(node().index + first, count);
  case Op::Repeat: return repeat(operand(0), count);
  case Op::Join: break;
  default: return make(graph(), Op::Slice, count, {*this}, first);
  }
  Wires kept;
  unsigned start = 0;
  for (Wire part : partsOf(*this)) {
    unsigned begin = std::max(start, first);
    unsigned end = std::min(start + part.width(), first + count);
    if (begin < end) kept.push_back(part.bits(begin - start, end - begin));
    start += part.width();
  }
  return join(kept);
}

Wire Wire::resize(unsigned count) const {
  return count <= width() ? low(count) : join({*this, number(count - width(), 0)});
}

Wire Wire::resizeSigned(unsigned count) const {
  if (count <= width()) return low(count);
  Wire needed = low(signedBits());
  return join({needed, repeat(needed.sign(), count - needed.width())});
}

Wire Wire::number(unsigned count, int64_t value) const {
  return rtl::constant(graph(), APInt(64, value).sextOrTrunc(count));
}

Wire constant(Graph& graph, const APInt& value) {
  return {graph, graph.add({.width = value.getBitWidth(), .value = value})};
}

Wire make(Graph& graph, Op op, unsigned width, ArrayRef<Wire> operands, uint32_t index) {
  Node node{.op = op, .width = width, .index = index};
  for (Wire operand : operands) node.operands.push_back(operand.id());
  return {graph, graph.add(std::move(node))};
}

Wire join(ArrayRef<Wire> parts) {
  Wires flat;
  unsigned width = 0;
  for (Wire whole : parts) {
    for (Wire part : partsOf(whole)) {
      if (part.width() == 0) continue;
      width += part.width();
      if (Wire both = flat.empty() ? Wire() : fuse(flat.back(), part))
        flat.back() = both;
      else
        flat.push_back(part);
    }
  }
  if (flat.size() < 2) return flat.empty() ? parts.front() : flat.front();
  return make(flat.front().graph(), Op::Join, width, flat);
}

Wire repeat(Wire bit, unsigned count) {
  if (count == 0 || bit.constant()) return bit.number(count, bit.isZero() ? 0 : -1);
  return count == 1 ? bit : make(bit.graph(), Op::Repeat, count, {bit});
}

Wire operator~(Wire value) {
  if (value.constant()) return constant(value.graph(), ~*value.constant());
  return value.op() == Op::Not ? value.operand(0) : make(value.graph(), Op::Not, value.width(), {value});
}

Wire operator&(Wire left, Wire right) { return bitwise(Op::And, left, right); }
Wire operator|(Wire left, Wire right) { return bitwise(Op::Or, left, right); }
Wire operator^(Wire left, Wire right) { return bitwise(Op::Xor, left, right); }

Wire operator+(Wire left, Wire right) {
  order(left, right);
  unsigned width = left.width();
  if (left.constant()) return constant(left.graph(), *left.constant() + *right.constant());
  if (right.isZero() || width == 1) return left ^ right;
  if (right.constant() && left.op() == Op::Add && left.operand(1).constant())
    return left.operand(0) + (left.operand(1) + right);
  if (unsigned needed = activeBitsOf(left, right) + 1; needed < width)
    return (left.low(needed) + right.low(needed)).resize(width);
  if (unsigned needed = signedBitsOf(left, right) + 1; needed < width)
    return (left.low(needed) + right.low(needed)).resizeSigned(width);
  // A constant stays whole, so that the next one can join it.
  if (unsigned zeros = std::max(left.trailingZeros(), right.constant() ? 0 : right.trailingZeros()))
    return join({left.low(zeros) | right.low(zeros), left.from(zeros) + right.from(zeros)});
  return make(left.graph(), Op::Add, width, {left, right});
}

Wire operator-(Wire left, Wire right) {
  assert(left.width() == right.width());
  if (right.constant()) return left + constant(left.graph(), -*right.constant());
  if (isSame(left, right) || left.width() == 1) return left ^ right;
  if (unsigned needed = std::min(activeBitsOf(left, right), signedBitsOf(left, right)) + 1;
      needed < left.width())
    return (left.low(needed) - right.low(needed)).resizeSigned(left.width());
  if (unsigned zeros = right.trailingZeros())
    return join({left.low(zeros), left.from(zeros) - right.from(zeros)});
  return make(left.graph(), Op::Subtract, left.width(), {left, right});
}

Wire operator<<(Wire value, unsigned count) {
  count = std::min(count, value.width());
  return join({value.number(count, 0), value.low(value.width() - count)});
}

Wire any(Wire value) {
  Wires unknown{value.number(0, 0)};
  for (Wire part : partsOf(value)) {
    if (part.constant() && !part.isZero()) return value.number(1, 1);
    if (!part.constant()) unknown.push_back(part.op() == Op::Repeat ? part.operand(0) : part);
  }
  Wire rest = join(unknown);
  return rest.width() <= 1 ? rest.resize(1) : make(value.graph(), Op::Any, 1, {rest});
}

Wire select(Wire condition, Wire ifSet, Wire ifClear) {
  unsigned width = ifSet.width();
  assert(condition.width() == 1 && width == ifClear.width());
  if (condition.constant() || isSame(ifSet, ifClear)) return condition.isZero() ? ifClear : ifSet;
  if (condition.op() == Op::Not) return select(condition.operand(0), ifClear, ifSet);
  if (width == 1 && ifSet.constant()) return ifSet.isZero() ? ~condition & ifClear : condition | ifClear;
  if (width == 1 && ifClear.constant()) return ifClear.isZero() ? condition & ifSet : ~condition | ifSet;
  if (unsigned needed = activeBitsOf(ifSet, ifClear); needed < width)
    return select(condition, ifSet.low(needed), ifClear.low(needed)).resize(width);
  if (unsigned zeros = std::min(ifSet.trailingZeros(), ifClear.trailingZeros()))
    return join({ifSet.low(zeros), select(condition, ifSet.from(zeros), ifClear.from(zeros))});
  return make(condition.graph(), Op::Select, width, {condition, ifSet, ifClear});
}

Wire equal(Wire left, Wire right) {
  order(left, right);
  if (left.constant() || right.isZero() || isSame(left, right) || left.width() == 1)
    return ~any(left ^ right);
  if (right.constant() && right.activeBits() > left.activeBits()) return left.number(1, 0);
  if (unsigned needed = std::min(activeBitsOf(left, right), signedBitsOf(left, right)); needed < left.width())
    return equal(left.low(needed), right.low(needed));
  if (unsigned zeros = right.constant() ? left.trailingZeros() : 0)
    return ~any(right.low(zeros)) & equal(left.from(zeros), right.from(zeros));
  return make(left.graph(), Op::Equal, 1, {left, right});
}

Wire less(Wire left, Wire right) {
  assert(left.width() == right.width());
  if (left.constant() && right.constant()) return left.number(1, left.constant()->ult(*right.constant()));
  if (right.isZero() || left.isOnes() || isSame(left, right)) return left.number(1, 0);
  if (left.isZero()) return any(right);
  if (right.constant() && right.constant()->isPowerOf2()) return ~any(left.from(right.trailingZeros()));
  if (unsigned needed = activeBitsOf(left, right); needed < left.width())
    return less(left.low(needed), right.low(needed));
  return make(left.graph(), Op::Less, 1, {left, right});
}

Wire lessSigned(Wire left, Wire right) {
  if (left.constant() && right.constant()) return left.number(1, left.constant()->slt(*right.constant()));
  if (activeBitsOf(left, right) < left.width()) return less(left, right);
  if (right.isZero()) return left.sign();
  unsigned needed = signedBitsOf(left, right);
  return make(left.graph(), Op::SignedLess, 1, {left.low(needed), right.low(needed)});
}

} // namespace weft::compiler::rtl
