// The operations on bit vectors that one pipeline performs in each iteration.
#pragma once

#include "base/place.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

#include <string>
#include <unordered_map>
#include <vector>

namespace weft::compiler::rtl {

using NodeId = uint32_t;

enum class Op : uint8_t {
  Constant,
  /// Slot `index`, which holds still while the pipeline runs. In an operator, its port.
  Input,
  // Wiring. A slice starts at bit `index`, and a join has its lowest part first.
  Slice,
  Join,
  Repeat,
  // Logic. Operands have one width, but for conditions, amounts and factors.
  Not,
  And,
  Or,
  Xor,
  Any,
  Select,
  Add,
  Subtract,
  Multiply,
  SignedMultiply,
  ShiftLeft,
  ShiftRight,
  SignedShiftRight,
  Equal,
  Less,
  SignedLess,
  /// An instance of operator `index`.
  Call,
  // No two of the rest are ever taken for one.
  /// `__fpga_reg`.
  Register,
  /// (first, next, enable): `first`, and then the `next` of the latest iteration that had `enable`.
  Carried,
  /// (enable, carried...): the first of a chain of carried values, in which each takes over from the one
  /// after it. It is there before the iterations that are ahead have shifted the chain.
  Ahead,
  /// (row) and (enable, row, data), of bank `index`.
  ReadRam,
  WriteRam,
  /// (enable) and (enable, data): wait for link `index`, and take or give one packet.
  Take,
  Give,
  /// The same without waiting. The highest bit of the result says whether the link was ready.
  TryTake,
  TryGive,
  /// (enable, value): writes slot `index`.
  Output,
  /// (enable): ends the pipeline, and starts pipeline `index`.
  Exit,
};

constexpr bool isWiring(Op op) { return op >= Op::Slice && op <= Op::Repeat; }
constexpr bool isPure(Op op) { return op <= Op::Call; }
constexpr bool hasEffect(Op op) { return op >= Op::WriteRam; }
constexpr bool mayWait(Op op) { return op == Op::Take || op == Op::Give; }
constexpr bool usesLink(Op op) { return op >= Op::Take && op <= Op::TryGive; }

/// What the source calls a value, and where it computes it.
struct Origin {
  std::string name;
  Place place;
};

struct Node {
  Op op = Op::Constant;
  unsigned width = 0;
  llvm::SmallVector<NodeId, 3> operands{};
  uint32_t index = 0;
  llvm::APInt value{};
  /// In `Graph::origins`.
  uint32_t origin = 0;
  /// It is the same in every stage and iteration.
  bool isStatic = false;
  /// When it takes its operands, and how many cycles later it has its result. The scheduler sets both.
  int stage = 0;
  int latency = 0;

  int readyStage() const { return stage + latency; }
  /// Those that it needs in its own stage and iteration.
  llvm::ArrayRef<NodeId> inputs() const {
    return llvm::ArrayRef(operands).take_front(op == Op::Carried || op == Op::Ahead ? 1 : operands.size());
  }
};

/// `to` comes at least `latency` cycles after the `from` of `distance` iterations earlier.
struct Order {
  enum Cause : uint8_t { Unit, Memory, Port, Channel, Fence };

  NodeId from;
  NodeId to;
  int latency = 0;
  unsigned distance = 0;
  Cause cause = Unit;
};

class Graph {
public:
  /// Gives a pure node that exists already in place of a new one. `wire.h` also simplifies.
  NodeId add(Node node);
  /// Later nodes have this origin.
  void enter(Origin origin) { origins.push_back(std::move(origin)); }
  const Origin& originOf(NodeId id) const { return origins[nodes[id].origin]; }

  /// Drops what has no effect, and puts each node after its inputs.
  void tidy();

  std::vector<Node> nodes;
  std::vector<Order> orders;
  std::vector<Origin> origins{1};

private:
  std::unordered_multimap<size_t, NodeId> known;
};

/// The sets of nodes that depend on each other, through operands or orders. Each is sorted, and comes after
/// those that it depends on.
std::vector<std::vector<NodeId>> findCycles(const Graph& graph);

} // namespace weft::compiler::rtl
