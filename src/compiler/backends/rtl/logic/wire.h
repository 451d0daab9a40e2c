// Adds logic to a graph, and simplifies it on the way: constants fold, and bits that are known to be zero
// make operations narrower.
#pragma once

#include "compiler/backends/rtl/logic/graph.h"

#include <optional>

namespace weft::compiler::rtl {

/// A node's result, which may have no bits at all.
class Wire {
public:
  Wire() = default;
  Wire(Graph& graph, NodeId id) : graph_(&graph), id_(id) {}

  explicit operator bool() const { return graph_ != nullptr; }
  Graph& graph() const { return *graph_; }
  NodeId id() const { return id_; }
  /// Good until the graph grows.
  Node& node() const { return graph_->nodes[id_]; }
  Op op() const { return node().op; }
  Wire operand(unsigned index) const { return {*graph_, node().operands[index]}; }
  unsigned width() const { return node().width; }

  std::optional<llvm::APInt> constant() const;
  bool isZero() const { return op() == Op::Constant && node().value.isZero(); }
  bool isOnes() const { return op() == Op::Constant && node().value.isAllOnes(); }
  /// Without the high bits that are known to be zero.
  unsigned activeBits() const;
  /// Without those that are known to repeat the sign.
  unsigned signedBits() const;
  unsigned trailingZeros() const;

  Wire bits(unsigned first, unsigned count) const;
  Wire bit(unsigned index) const { return bits(index, 1); }
  Wire low(unsigned count) const { return bits(0, count); }
  Wire from(unsigned first) const { return bits(first, width() - first); }
  Wire high(unsigned count) const { return from(width() - count); }
  Wire sign() const { return high(1); }
  /// These two also cut.
  Wire resize(unsigned count) const;
  Wire resizeSigned(unsigned count) const;

  /// A constant of this width, or of the one given. It wraps.
  Wire like(int64_t value) const { return number(width(), value); }
  Wire number(unsigned count, int64_t value) const;

private:
  Graph* graph_ = nullptr;
  NodeId id_ = 0;
};

using Wires = llvm::SmallVector<Wire, 4>;

inline bool isSame(Wire left, Wire right) { return left.id() == right.id(); }

Wire constant(Graph& graph, const llvm::APInt& value);
/// Adds the node as it is.
Wire make(Graph& graph, Op op, unsigned width, llvm::ArrayRef<Wire> operands, uint32_t index = 0);

/// The lowest part comes first.
Wire join(llvm::ArrayRef<Wire> parts);
Wire repeat(Wire bit, unsigned count);

Wire operator~(Wire value);
Wire operator&(Wire left, Wire right);
Wire operator|(Wire left, Wire right);
Wire operator^(Wire left, Wire right);
Wire operator+(Wire left, Wire right);
Wire operator-(Wire left, Wire right);
inline Wire operator+(Wire left, int64_t right) { return left + left.like(right); }
inline Wire operator-(Wire value) { return value.like(0) - value; }
Wire operator<<(Wire value, unsigned count);
inline Wire operator>>(Wire value, unsigned count) {
  return value.from(std::min(count, value.width())).resize(value.width());
}

Wire any(Wire value);
inline Wire all(Wire value) { return ~any(~value); }
Wire select(Wire condition, Wire ifSet, Wire ifClear);
Wire equal(Wire left, Wire right);
inline Wire equal(Wire left, int64_t right) { return equal(left, left.like(right)); }
Wire less(Wire left, Wire right);
Wire lessSigned(Wire left, Wire right);

} // namespace weft::compiler::rtl
