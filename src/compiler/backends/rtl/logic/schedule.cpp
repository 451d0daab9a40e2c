#include "compiler/backends/rtl/logic/schedule.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <set>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// How far a recurrence may slow the clock to reach an interval of one, and to reach the one asked for.
constexpr float freeStretch = 1.5F;
constexpr float requestedStretch = 4;
constexpr float stretchStep = 0.125F;

/// The levels of look-up tables that make one bit of so many.
float levelsFor(unsigned bits) { return std::max(0.5F, std::log2(static_cast<float>(bits)) / 2); }

Timing timingOf(const Graph& graph, const Node& node, const Clock& clock) {
  const Delays& delays = clock.delays;
  auto input = [&](unsigned index) -> const Node& { return graph.nodes[node.operands[index]]; };
  auto carryChain = [&] { return delays.carry + delays.carryPerBit * static_cast<float>(input(0).width); };
  // A wide condition has far to go.
  float choice = delays.logic * (node.width > 8 ? 1 : 0.6F);
  switch (node.op) {
  case Op::And:
  case Op::Or:
  case Op::Xor: return {delays.logic * 0.4F};
  case Op::Select: return {choice};
  case Op::ShiftLeft:
  case Op::ShiftRight:
  case Op::SignedShiftRight: return {choice * 1.5F};
  case Op::Any: return {delays.logic * levelsFor(input(0).width)};
  case Op::Equal: return {delays.logic * levelsFor(input(0).width * (input(1).op == Op::Constant ? 1 : 2))};
  case Op::Add:
  case Op::Subtract:
  case Op::Less:
  case Op::SignedLess: return {input(0).width <= 4 ? delays.logic : carryChain()};
  case Op::Multiply:
  case Op::SignedMultiply: return {delays.multiplier};
  case Op::Call: return clock.operators[node.index];
  case Op::Register: return {0, 1, 0};
  case Op::Ahead: return {0, 0, delays.logic * 2};
  case Op::ReadRam: return {delays.logic, 1, delays.ramOutput};
  case Op::WriteRam: return {delays.logic};
  case Op::Take:
  case Op::Give: return {delays.stall, 0, delays.logic * 2};
  case Op::TryTake:
  case Op::TryGive: return {delays.logic * 2, 0, delays.logic * 2};
  default: return {};
  }
}

/// Solves the constraints by Bellman-Ford, for one set of mutually dependent nodes after the other. Times are
/// a stage and an offset in it, so that operations chain up to the clock period.
class Scheduler {
public:
  Scheduler(Graph& graph, const Clock& clock)
      : nodes(graph.nodes), overhead(clock.delays.registers), budget(clock.period - overhead),
        states(nodes.size()), edges(graph.orders) {
    for (auto [id, node] : enumerate(nodes)) {
      states[id].timing = timingOf(graph, node, clock);
      node.latency = states[id].timing.latency;
    }
    for (auto [id, node] : enumerate(nodes)) {
      for (NodeId input : node.inputs()) states[input].users.push_back(id);
      if (node.op != Op::Carried) continue;
      for (NodeId next : drop_begin(node.operands))
        if (!nodes[next].isStatic && next != id)
          edges.push_back({next, static_cast<NodeId>(id), nodes[next].latency + 1, 1});
    }
    for (const Order& edge : edges) {
      states[edge.from].later.push_back(&edge);
      states[edge.to].earlier.push_back(&edge);
    }
    cycles = findCycles(graph);
    for (auto [index, members] : enumerate(cycles))
      for (NodeId id : members) states[id].cycle = index;
  }

  Schedule run(unsigned wanted) {
    Schedule result;
    interval = std::max(wanted, 1U);
    if (!placeAll(wanted ? requestedStretch : freeStretch)) result.limit = findInterval();
    result.interval = interval;
    for (const Node& node : nodes) result.depth = std::max<int>(result.depth, node.readyStage() + 1);
    for (auto [node, state] : zip(nodes, states)) {
      if (node.op != Op::Exit || node.stage + 1 == static_cast<int>(result.depth)) continue;
      node.stage = static_cast<int>(result.depth) - 1;
      state.start = 0;
    }
    for (ArrayRef<NodeId> members : reverse(cycles)) sink(members, static_cast<int>(result.depth));
    measure(result);
    return result;
  }

private:
  /// One move of a node. Step zero stands for all that lies outside the nodes being placed.
  struct Step {
    NodeId node;
    const Order* order;
    size_t cause;
  };

  struct State {
    Timing timing;
    SmallVector<NodeId, 2> users;
    SmallVector<const Order*, 1> earlier, later;
    size_t cycle = 0;
    /// When its operands have arrived, within its stage.
    float start = 0;
    /// The step that has brought it there, and the latest that did so through an order.
    size_t step = 0, orderStep = 0;
    bool isPlaced = false;
    unsigned visit = 0;
  };

  float endOf(NodeId id) const {
    const State& state = states[id];
    return state.timing.latency || state.timing.tail > 0 ? state.timing.tail
                                                         : state.start + state.timing.head;
  }

  int earliestBy(const Order& edge) const {
    return nodes[edge.from].stage + edge.latency - static_cast<int>(interval * edge.distance);
  }

  /// Moves a node as late as what is placed demands. Returns whether it has moved.
  bool relax(NodeId id, float limit) {
    State& state = states[id];
    bool hasMoved = !std::exchange(state.isPlaced, true);
    auto raise = [&](int stage, float start, NodeId parent, const Order* order) {
      if (start > 0 && state.timing.head > 0 && start + state.timing.head > limit)
        std::tie(stage, start) = std::pair(stage + 1, 0.0F);
      if (std::pair(stage, start) <= std::pair(nodes[id].stage, state.start)) return;
      std::tie(nodes[id].stage, state.start) = std::pair(stage, start);
      steps.push_back({id, order, states[parent].cycle == state.cycle ? states[parent].step : 0});
      state.step = steps.size() - 1;
      if (order) state.orderStep = state.step;
      hasMoved = true;
    };
    for (NodeId input : nodes[id].inputs())
      if (!nodes[input].isStatic) raise(nodes[input].readyStage(), endOf(input), input, nullptr);
    for (const Order* edge : state.earlier)
      if (states[edge->from].isPlaced) raise(earliestBy(*edge), 0, edge->from, edge);
    return hasMoved;
  }

  /// An order moves a node to the start of a stage. So nodes whose latest such moves go back to each other
  /// would go on moving for ever.
  std::optional<Recurrence> findRecurrence(ArrayRef<NodeId> members) {
    auto traceBack = [&](NodeId id, Recurrence* path) {
      size_t at = states[id].orderStep;
      if (path) path->orders.push_back(*steps[at].order);
      do {
        if (path) path->nodes.push_back(steps[at].node);
        at = steps[at].cause;
      } while (at != 0 && !steps[at].order);
      return at ? std::optional(steps[at].node) : std::nullopt;
    };
    unsigned before = visits;
    for (NodeId first : members) {
      std::optional<NodeId> at = first;
      for (++visits; at && states[*at].orderStep && states[*at].visit <= before; at = traceBack(*at, nullptr))
        states[*at].visit = visits;
      if (!at || states[*at].visit != visits) continue;
      Recurrence found;
      for (NodeId id = *at; (id = *traceBack(id, &found)) != *at;) continue;
      return found;
    }
    return std::nullopt;
  }

  bool place(ArrayRef<NodeId> members, float limit) {
    for (NodeId id : members) {
      nodes[id].stage = 0;
      states[id].start = 0;
      states[id].step = states[id].orderStep = 0;
      states[id].isPlaced = false;
    }
    steps.resize(1);
    std::set<NodeId> pending(members.begin(), members.end());
    NodeId id = 0;
    for (size_t count = 1; !pending.empty(); ++count) {
      auto next = pending.lower_bound(id);
      id = pending.extract(next == pending.end() ? pending.begin() : next).value();
      if (relax(id, limit)) {
        auto wake = [&](NodeId other) {
          if (states[other].cycle == states[id].cycle) pending.insert(other);
        };
        for_each(states[id].users, wake);
        for (const Order* edge : states[id].later) wake(edge->to);
      }
      if (count % members.size() != 0 || pending.empty()) continue;
      obstacle = findRecurrence(members);
      if (obstacle) return false;
    }
    return true;
  }

  bool placeAll(float mostStretch) {
    return all_of(cycles, [&](ArrayRef<NodeId> members) {
      for (int step = 0; 1 + static_cast<float>(step) * stretchStep <= mostStretch; ++step)
        if (place(members, (budget + overhead) * (1 + static_cast<float>(step) * stretchStep) - overhead))
          return true;
      return false;
    });
  }

  /// The interval is too short. Places the nodes at the next that is not.
  Recurrence findInterval() {
    Recurrence limit = *obstacle;
    unsigned tooShort = interval;
    std::optional<unsigned> enough;
    while (enough != tooShort + 1) {
      interval = enough ? (tooShort + *enough) / 2 : tooShort * 2;
      assert(interval < 1U << 24 && "the orders within one iteration contradict each other");
      if (placeAll(1))
        enough = interval;
      else
        std::tie(tooShort, limit) = std::pair(interval, *obstacle);
    }
    interval = *enough;
    placeAll(1);
    return limit;
  }

  /// By how many stages the nodes could all be later; nothing if they have no user.
  std::optional<int> slackOf(ArrayRef<NodeId> members) const {
    std::optional<int> slack;
    auto limit = [&](NodeId id, NodeId other, int stages) {
      if (states[other].cycle != states[id].cycle) slack = std::min(slack.value_or(stages), stages);
    };
    for (NodeId id : members) {
      for (NodeId user : states[id].users)
        limit(id, user,
              nodes[user].stage - nodes[id].readyStage() - (endOf(id) > states[user].start ? 1 : 0));
      for (const Order* edge : states[id].later)
        limit(id, edge->to, nodes[edge->to].stage - earliestBy(*edge));
    }
    return slack;
  }

  /// Makes nodes late if their operands take no more registers to keep than their results.
  void sink(ArrayRef<NodeId> members, int depth) {
    const Node& first = nodes[members.front()];
    int slack = slackOf(members).value_or(0);
    for (NodeId id : members) slack = std::min(slack, depth - 1 - nodes[id].readyStage());
    if (slack <= 0 || first.isStatic) return;
    int gain = 0;
    for (NodeId id : members) {
      auto isOutside = [&](NodeId other) { return states[other].cycle != states[id].cycle; };
      if (any_of(states[id].users, isOutside)) gain += static_cast<int>(nodes[id].width);
      for (NodeId input : nodes[id].operands) {
        ArrayRef<NodeId> users = states[input].users;
        bool isKept = any_of(users.take_back(16),
                             [&](NodeId user) { return nodes[user].stage >= nodes[id].stage + slack; });
        if (isOutside(input) && !nodes[input].isStatic && !isKept)
          gain -= static_cast<int>(nodes[input].width);
      }
    }
    if (gain < 0 && first.op != Op::Join && first.op != Op::Repeat) return;
    for (NodeId id : members) nodes[id].stage += slack;
  }

  void measure(Schedule& result) {
    result.timing.latency = static_cast<int>(result.depth) - 1;
    for (auto [id, node] : enumerate(nodes)) {
      State& state = states[id];
      state.start = 0;
      for (NodeId input : node.inputs())
        if (nodes[input].readyStage() == node.stage) state.start = std::max(state.start, endOf(input));
      float path = state.start + state.timing.head;
      if (path + overhead > result.period)
        std::tie(result.period, result.slowest) = std::pair(path + overhead, id);
      if (node.stage == 0) result.timing.head = std::max(result.timing.head, path);
      if (node.op == Op::Output && result.timing.latency) result.timing.tail = path;
    }
  }

  std::vector<Node>& nodes;
  float overhead;
  float budget;
  std::vector<State> states;
  std::vector<Order> edges;
  std::vector<std::vector<NodeId>> cycles;
  std::vector<Step> steps;
  unsigned interval = 1;
  unsigned visits = 0;
  std::optional<Recurrence> obstacle;
};

} // namespace

Schedule schedule(Graph& graph, const Clock& clock, unsigned interval) {
  return Scheduler(graph, clock).run(interval);
}

int writeStageOf(const Graph& graph, const Node& carried) {
  int stage = carried.stage;
  for (NodeId next : drop_begin(carried.operands)) stage = std::max(stage, graph.nodes[next].readyStage());
  return stage;
}

} // namespace weft::compiler::rtl
