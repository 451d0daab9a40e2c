#include "compiler/backends/rtl/logic/carried.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// No recurrence is worth a wider multiplexer.
constexpr size_t longestChain = 128;

/// The node, and those that it takes over from in turn.
Wires chainOf(Wire carried) {
  Wires chain{carried};
  for (Wire next = carried.operand(1);
       next.op() == Op::Carried && isSame(next.operand(2), carried.operand(2)) &&
       !isSame(next, chain.back()) && !isSame(next, carried) && chain.size() < longestChain;
       next = next.operand(1))
    chain.push_back(next);
  return chain;
}

Wire readAhead(Wires chain) {
  Graph& graph = chain.front().graph();
  graph.enter(graph.originOf(chain.front().id()));
  Wire enable = chain.front().operand(2);
  // The whole chain shifts in one stage.
  for (auto [taker, giver] : zip(chain, drop_begin(chain))) {
    graph.orders.push_back({taker.id(), giver.id()});
    graph.orders.push_back({giver.id(), taker.id()});
  }
  Wire ahead =
      make(graph, Op::Ahead, chain.front().width(), to_vector(concat<Wire>(MutableArrayRef(enable), chain)));
  graph.orders.push_back({ahead.id(), chain.front().id()});
  graph.orders.push_back({chain.front().id(), ahead.id(), 0, static_cast<unsigned>(chain.size() - 1)});
  // A slice is wiring, and gives the stage in which a value is ready.
  Wire source = chain.back().operand(1);
  graph.orders.push_back({make(graph, Op::Slice, source.width(), {source}).id(), chain.back().id()});
  chain.back().node().operands[1] = graph.orders.back().from;
  return ahead;
}

/// Finds values of the form `base op delta`, through any number of that operation and of choices.
class Accumulation {
public:
  Accumulation(Wire base, Op op) : base(base), op(op) {}

  /// Null unless that shortens the way from the base.
  Wire rewrite(Wire value) {
    if (!matches(value) || operations < 2) return {};
    DenseSet<NodeId> seen;
    while (!others.empty()) {
      Wire other = others.pop_back_val();
      if (isSame(other, base)) return {};
      if (other.id() < base.id() || !seen.insert(other.id()).second) continue;
      for (NodeId input : other.node().inputs()) others.emplace_back(base.graph(), input);
    }
    return combine(base, deltaOf(value));
  }

private:
  static constexpr size_t mostNodes = 4096;

  bool matches(Wire value) {
    if (isSame(value, base)) return true;
    if (auto found = known.find(value.id()); found != known.end()) return found->second;
    bool result = false;
    if (value.id() > base.id() && known.size() < mostNodes) {
      if (value.op() == Op::Select) {
        result = matches(value.operand(1)) && matches(value.operand(2));
        if (result) others.push_back(value.operand(0));
      } else if (value.op() == op) {
        bool isFirst = matches(value.operand(0));
        result = isFirst || matches(value.operand(1));
        if (result) others.push_back(value.operand(isFirst));
        operations += result;
      }
    }
    return known[value.id()] = result;
  }

  Wire combine(Wire left, Wire right) const {
    return op == Op::Add   ? left + right
           : op == Op::And ? left & right
           : op == Op::Or  ? left | right
                           : left ^ right;
  }

  Wire deltaOf(Wire value) {
    if (isSame(value, base)) return base.like(op == Op::And ? -1 : 0);
    if (Wire found = deltas.lookup(value.id())) return found;
    Wire delta;
    if (value.op() == Op::Select) {
      Wire ifSet = deltaOf(value.operand(1));
      delta = select(value.operand(0), ifSet, deltaOf(value.operand(2)));
    } else {
      bool isFirst = matches(value.operand(0));
      delta = combine(deltaOf(value.operand(!isFirst)), value.operand(isFirst));
    }
    return deltas[value.id()] = delta;
  }

  Wire base;
  Op op;
  DenseMap<NodeId, bool> known;
  DenseMap<NodeId, Wire> deltas;
  /// All else that goes into the value.
  Wires others;
  unsigned operations = 0;
};

} // namespace

Wire shortenAccumulation(Wire value, Wire base) {
  for (Op op : {Op::Add, Op::And, Op::Or, Op::Xor})
    if (Wire shorter = Accumulation(base, op).rewrite(value)) return shorter;
  return value;
}

Wire openCarried(Wire first) {
  return make(first.graph(), Op::Carried, first.width(), {first, first, first.number(1, 0)});
}

void closeCarried(Wire carried, Wire next, Wire enable) {
  while (next.op() == Op::Select && (isSame(next.operand(1), carried) || isSame(next.operand(2), carried))) {
    bool keepsIfSet = isSame(next.operand(1), carried);
    enable = enable & (keepsIfSet ? ~next.operand(0) : next.operand(0));
    next = next.operand(keepsIfSet ? 2 : 1);
  }
  carried.node().operands[1] = next.id();
  carried.node().operands[2] = enable.id();
}

void readShiftRegistersAhead(Graph& graph) {
  auto takesCycles = [&](NodeId id) {
    return is_contained({Op::Call, Op::Register, Op::ReadRam, Op::Multiply}, graph.nodes[id].op);
  };
  for (ArrayRef<NodeId> members : findCycles(graph)) {
    if (members.size() == 1 || none_of(members, takesCycles)) continue;
    auto isMember = [&](NodeId id) { return binary_search(members, id); };
    DenseSet<NodeId> used;
    for (NodeId user : members)
      if (graph.nodes[user].op != Op::Carried) used.insert_range(graph.nodes[user].operands);
    DenseMap<NodeId, NodeId> replacements;
    for (NodeId user : members) {
      if (graph.nodes[user].op == Op::Carried) continue;
      for (unsigned index : seq<unsigned>(graph.nodes[user].operands.size())) {
        Wire input = Wire(graph, user).operand(index);
        // An enable that depended on the chain would be needed before it is known.
        if (input.op() != Op::Carried || !isMember(input.id()) || isMember(input.operand(2).id())) continue;
        auto [entry, isNew] = replacements.try_emplace(input.id(), input.id());
        // A use of the newest value leaves no iteration to spare.
        if (Wires chain = isNew ? chainOf(input) : Wires();
            chain.size() > 1 && !used.contains(chain.back().id()))
          entry->second = readAhead(chain).id();
        graph.nodes[user].operands[index] = entry->second;
      }
    }
  }
}

} // namespace weft::compiler::rtl
