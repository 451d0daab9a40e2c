#include "compiler/backends/rtl/logic/graph.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/SCCIterator.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

struct Vertex {
  std::vector<const Vertex*> needs;
};

struct VertexTraits {
  using NodeRef = const Vertex*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  // NOLINTBEGIN(readability-identifier-naming)
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->needs.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->needs.end(); }
  // NOLINTEND(readability-identifier-naming)
};

std::vector<bool> findLive(ArrayRef<Node> nodes) {
  std::vector<bool> isLive(nodes.size());
  std::vector<NodeId> pending;
  for (auto [id, node] : enumerate(nodes))
    if (hasEffect(node.op)) pending.push_back(id);
  while (!pending.empty()) {
    NodeId id = pending.back();
    pending.pop_back();
    if (isLive[id]) continue;
    isLive[id] = true;
    append_range(pending, nodes[id].operands);
  }
  return isLive;
}

} // namespace

NodeId Graph::add(Node node) {
  node.origin = origins.size() - 1;
  node.isStatic =
      node.op <= Op::Repeat && all_of(node.operands, [&](NodeId operand) { return nodes[operand].isStatic; });
  if (isPure(node.op)) {
    size_t hash =
        hash_combine(node.op, node.width, node.index, hash_combine_range(node.operands), node.value);
    for (auto [key, id] : make_range(known.equal_range(hash))) {
      const Node& other = nodes[id];
      if (other.op == node.op && other.width == node.width && other.index == node.index &&
          other.operands == node.operands && other.value == node.value)
        return id;
    }
    known.emplace(hash, nodes.size());
  }
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

void Graph::tidy() {
  constexpr NodeId absent = UINT32_MAX;
  std::vector<bool> isLive = findLive(nodes);
  std::vector<NodeId> numbers(nodes.size(), absent);
  std::vector<Node> sorted;
  for (NodeId root : seq<NodeId>(nodes.size())) {
    SmallVector<NodeId> pending(isLive[root], root);
    while (!pending.empty()) {
      NodeId id = pending.back();
      size_t before = pending.size();
      if (numbers[id] == absent)
        copy_if(nodes[id].inputs(), std::back_inserter(pending),
                [&](NodeId input) { return numbers[input] == absent; });
      if (pending.size() != before) continue;
      pending.pop_back();
      if (numbers[id] != absent) continue;
      numbers[id] = sorted.size();
      sorted.push_back(std::move(nodes[id]));
    }
  }
  for (Node& node : sorted)
    for (NodeId& operand : node.operands) operand = numbers[operand];
  erase_if(orders, [&](const Order& order) { return !isLive[order.from] || !isLive[order.to]; });
  for (Order& order : orders)
    std::tie(order.from, order.to) = std::pair(numbers[order.from], numbers[order.to]);
  nodes = std::move(sorted);
  known.clear();
}

std::vector<std::vector<NodeId>> findCycles(const Graph& graph) {
  std::vector<Vertex> vertices(graph.nodes.size() + 1);
  for (auto [id, node] : enumerate(graph.nodes)) {
    vertices.back().needs.push_back(&vertices[id]);
    for (NodeId operand : node.operands) vertices[id].needs.push_back(&vertices[operand]);
  }
  for (const Order& order : graph.orders) vertices[order.to].needs.push_back(&vertices[order.from]);
  std::vector<std::vector<NodeId>> cycles;
  for (auto cycle = scc_iterator<const Vertex*, VertexTraits>::begin(&vertices.back()); !cycle.isAtEnd();
       ++cycle) {
    std::vector<NodeId>& members = cycles.emplace_back();
    for (const Vertex* vertex : *cycle) members.push_back(vertex - vertices.data());
    sort(members);
  }
  // That of the root.
  cycles.pop_back();
  return cycles;
}

} // namespace weft::compiler::rtl
