#include "compiler/backends/rtl/build/explain_timing.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

class Explainer {
public:
  Explainer(const Pipeline& pipeline, const Operators& operators, const std::vector<image::Channel>& channels)
      : pipeline(pipeline), graph(pipeline.graph), operators(operators), channels(channels) {}

  IntervalLimit explain(const Recurrence& recurrence) const {
    auto findOrder = [&](Order::Cause cause) {
      auto found = find_if(recurrence.orders,
                           [&](const Order& order) { return order.cause == cause && order.distance != 0; });
      return found == recurrence.orders.end() ? nullptr : &*found;
    };
    if (const Order* order = findOrder(Order::Memory)) {
      bool isOnChip = !usesLink(graph.nodes[order->to].op);
      return {"memory", nameOf(order->to),
              formatv("{0} waits for {1} of {2}{3}{4}", describe(order->to), describe(order->from),
                      order->distance == 1 ? "the iteration before"
                                           : formatv("{0} iterations before", order->distance).str(),
                      through(recurrence), isOnChip ? "" : ", and for the memory's latency besides")};
    }
    if (const Order* order = findOrder(Order::Fence))
      return {"fence", nameOf(order->to),
              formatv("a fence makes {0} wait for {1} of the iteration before", describe(order->to),
                      describe(order->from))};
    if (const Order* order = findOrder(Order::Port))
      return {"port", nameOf(order->to),
              formatv("{0} and {1} take turns at one port{2}", describe(order->to), describe(order->from),
                      through(recurrence))};
    SmallSetVector<StringRef, 4> names;
    for (NodeId id : recurrence.nodes)
      if (graph.nodes[id].op == Op::Carried || graph.nodes[id].op == Op::Ahead)
        names.insert(graph.originOf(id).name);
    bool decidesExit = names.remove("runs");
    names.remove("");
    std::string name = names.empty() ? "" : names.front().str();
    if (decidesExit)
      return {"exit", name, "an iteration waits to learn where the one before goes on" + through(recurrence)};
    return {"data", name,
            formatv("{0} is computed from its earlier value{1}",
                    name.empty() ? "a variable" : "'" + name + "'", through(recurrence))};
  }

private:
  std::string nameOf(NodeId id) const {
    const Node& node = graph.nodes[id];
    return usesLink(node.op) && pipeline.links[node.index].isChannel()
               ? channels[pipeline.links[node.index].index].name
               : graph.originOf(id).name;
  }

  std::string kindOf(const Node& node) const {
    if (node.op == Op::Call)
      return StringRef(operators[node.index].name).split('_').second.split('_').first.str();
    if (node.op == Op::Register) return "__fpga_reg";
    if (node.op == Op::Multiply || node.op == Op::SignedMultiply) return "multiplication";
    if (node.op == Op::ReadRam || node.op == Op::WriteRam) return node.op == Op::ReadRam ? "load" : "store";
    if (!usesLink(node.op)) return {};
    const Link& link = pipeline.links[node.index];
    if (link.isChannel()) return link.kind == Link::Read ? "read" : "write";
    return std::array{"load", "store", "atomic update"}[pipeline.ports[link.index].kind];
  }

  std::string describe(NodeId id) const {
    const Node& node = graph.nodes[id];
    std::string name = node.op >= Op::ReadRam ? nameOf(id) : "";
    unsigned line = graph.originOf(id).place.line;
    return "the " + kindOf(node) + (name.empty() ? "" : " of '" + name + "'") +
           (line ? formatv(" at line {0}", line).str() : "");
  }

  /// The slow operations on the way, in their order.
  std::string through(const Recurrence& recurrence) const {
    constexpr size_t mostSteps = 4;
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> steps;
    auto isNamed = [&](NodeId id) {
      return any_of(recurrence.orders, [&](const Order& order) {
        return order.distance && order.cause != Order::Unit &&
               (describe(order.from) == describe(id) || describe(order.to) == describe(id));
      });
    };
    SmallSetVector<unsigned, 4> lines;
    for (NodeId id : reverse(recurrence.nodes)) {
      if (!kindOf(graph.nodes[id]).empty() && steps.size() < mostSteps && !isNamed(id))
        steps.insert(describe(id));
      if (unsigned line = graph.originOf(id).place.line;
          line && isPure(graph.nodes[id].op) && lines.size() < mostSteps)
        lines.insert(line);
    }
    if (!steps.empty()) return ", through " + llvm::join(steps, " and ");
    return lines.empty() ? ""
                         : formatv(", through the logic of line{0} {1}", lines.size() > 1 ? "s" : "",
                                   make_range(lines.begin(), lines.end()))
                               .str();
  }

  const Pipeline& pipeline;
  const Graph& graph;
  const Operators& operators;
  const std::vector<image::Channel>& channels;
};

} // namespace

LoopTiming timingOf(const Pipeline& pipeline, const Operators& operators,
                    const std::vector<image::Channel>& channels) {
  const Schedule& schedule = pipeline.schedule;
  LoopTiming timing;
  timing.interval = schedule.interval;
  timing.depth = schedule.depth;
  if (schedule.limit) timing.limit = Explainer(pipeline, operators, channels).explain(*schedule.limit);
  std::array<double, 2> words{};
  for (const Port& port : pipeline.ports) words[port.kind != Port::Load] += port.words;
  timing.busWords = std::max(words[0], words[1]);
  if (schedule.period > operators.clock().period * 1.001F) {
    timing.megahertz = static_cast<unsigned>(1000 / schedule.period);
    timing.slowestLine = pipeline.graph.originOf(schedule.slowest).place.line;
  }
  return timing;
}

} // namespace weft::compiler::rtl
