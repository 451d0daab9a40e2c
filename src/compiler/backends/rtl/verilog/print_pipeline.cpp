#include "compiler/backends/rtl/verilog/datapath.h"
#include "compiler/backends/rtl/verilog/kernel_module.h"
#include "compiler/backends/rtl/verilog/text.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// Each stage has a valid bit. A stage that waits holds all before it, while those after it go on.
class PipelinePrinter final : public Flow {
public:
  PipelinePrinter(raw_ostream& out, const System& system, const KernelHardware& kernel, size_t index,
                  Connections& connections)
      : out(out), system(system), kernel(kernel), pipeline(kernel.pipelines[index]), graph(pipeline.graph),
        connections(connections), name(formatv("p{0}", index)),
        depth(static_cast<int>(pipeline.schedule.depth)), firstUnit(connections.units.size()),
        datapath(out, graph, name, pipeline.isLoop ? pipeline.schedule.interval : depth, *this) {
    for (const Node& node : graph.nodes)
      if (mayWait(node.op)) waiting.try_emplace(node.stage);
    for (const Port& port : pipeline.ports)
      connections.units.push_back({numbered(std::array{"load", "store", "atomic"}[port.kind],
                                            port.origin.name, connections.units.size()),
                                   &port, name + "_start"});
  }

  void run() {
    declare();
    std::vector<std::vector<NodeId>> written(depth);
    for (auto [id, node] : enumerate(graph.nodes))
      if (node.op == Op::Carried) written[writeStageOf(graph, node)].push_back(id);
    for (auto [stage, members] : enumerate(nodesByStage(graph, depth))) {
      if (!members.empty()) out << formatv("  // Stage {0}\n", stage);
      for (NodeId id : members) printNode(id);
      printWaits(members, static_cast<int>(stage));
      for (NodeId id : written[stage]) writeCarried(id, static_cast<int>(stage));
    }
    datapath.finish();
    printControl();
  }

  std::string goes(int stage) const override {
    auto next = waiting.lower_bound(stage);
    return next == waiting.end() ? "1'b1" : formatv("{0}_go{1}", name, next->first).str();
  }
  std::string passes(int stage) const override { return both(valid(stage), goes(stage)); }
  int lastWith(int stage) const override {
    auto next = waiting.lower_bound(stage);
    return next == waiting.end() ? depth - 1 : next->first;
  }
  std::string inputOf(const Node& input) override {
    connections.slots.insert(input.index);
    return slotName(kernel, input.index);
  }

private:
  static std::string both(const std::string& left, const std::string& right) {
    return right == "1'b1" || right == "1'd1" ? left : left + " && " + right;
  }
  std::string valid(int stage) const { return formatv("{0}_valid[{1}]", name, stage); }
  std::string operand(const Node& node, unsigned index) {
    return datapath.at(node.operands[index], node.stage);
  }
  std::string firing(const Node& node) { return both(passes(node.stage), operand(node, 0)); }

  void declare() {
    const Schedule& schedule = pipeline.schedule;
    out << formatv("\n  // {0} of {1} stage{2}{3}\n",
                   pipeline.isLoop ? formatv("A loop with an interval of {0},", schedule.interval).str()
                                   : "Straight code",
                   depth, depth == 1 ? "" : "s", commentOn(pipeline.place));
    out << formatv("  reg {0} {1}_valid;\n", range(depth), name);
    for (int stage : make_first_range(waiting)) out << "  wire " << goes(stage) << ";\n";
    for (auto [id, node] : enumerate(graph.nodes))
      if (node.op == Op::Carried)
        out << formatv("  reg {0} {1};{2}\n", range(node.width), datapath.nameOf(id),
                       commentOn(graph.originOf(id).place));
  }

  void printNode(NodeId id) {
    const Node& node = graph.nodes[id];
    switch (node.op) {
    case Op::Carried: return;
    case Op::Ahead: return readAhead(id);
    case Op::ReadRam: return readRam(id);
    case Op::WriteRam:
      return connections.bankWrites[node.index].push_back(
          {firing(node), both(valid(node.stage), operand(node, 0)), {operand(node, 1), operand(node, 2)}});
    case Op::Output:
      return connections.slotWrites.push_back({node.index, {firing(node), "", {operand(node, 1)}}});
    case Op::Exit: return connections.exits[node.index].push_back(exits.emplace_back(firing(node)));
    default: break;
    }
    if (node.op == Op::Call) connections.operators.insert(node.index);
    if (!usesLink(node.op)) return datapath.print(id, &*system.operators);
    std::string link = linkName(pipeline.links[node.index]);
    bool isTake = node.op == Op::Take || node.op == Op::TryTake;
    if (node.width)
      datapath.define(id, mayWait(node.op) ? link + "_data"
                          : isTake         ? formatv("{{{0}_ready, {0}_data}", link).str()
                                           : link + "_ready");
  }

  void readRam(NodeId id) {
    const Node& node = graph.nodes[id];
    connections.banks.insert(node.index);
    std::string row = operand(node, 0);
    out << formatv("  reg {0} {1};{2}\n", range(node.width), datapath.nameOf(id),
                   commentOn(graph.originOf(id).place));
    datapath.update(goes(node.stage),
                    formatv("{0} <= {1}[{2}];", datapath.nameOf(id), bankName(kernel, node.index), row));
  }

  /// Each iteration that is still on its way to the chain will shift it once.
  void readAhead(NodeId id) {
    const Node& node = graph.nodes[id];
    ArrayRef<NodeId> chain = ArrayRef(node.operands).drop_front();
    int last = graph.nodes[chain.front()].stage;
    size_t most =
        std::min<size_t>(divideCeil(last - node.stage, pipeline.schedule.interval), chain.size() - 1);
    if (most == 0) return datapath.define(id, datapath.nameOf(chain.front()));
    unsigned bits = Log2_64_Ceil(most + 1);
    auto [entry, isNew] = lags.try_emplace({node.operands[0], node.stage, last, bits},
                                           Lag{datapath.nameOf(id) + "_lag", firing(node)});
    if (isNew) out << formatv("  reg {0} {1};\n", range(bits), entry->second.name);
    std::string choice;
    for (size_t lag : seq(most))
      choice += formatv("{0} == {1} ? {2} :\n      ", entry->second.name, literal(bits, lag),
                        datapath.nameOf(chain[lag]))
                    .str();
    datapath.define(id, choice + datapath.nameOf(chain[most]));
  }

  void writeCarried(NodeId id, int stage) {
    const Node& node = graph.nodes[id];
    std::string first = datapath.at(node.operands[0], stage);
    std::string next = datapath.at(node.operands[1], stage);
    std::string shifts = both(passes(stage), datapath.at(node.operands[2], stage));
    out << formatv("  always @(posedge clk) if ({0}_start) {1} <= {2}; else if ({3}) {1} <= {4};{5}\n", name,
                   datapath.nameOf(id), first, shifts, next, commentOn(graph.originOf(id).place));
    for (auto& [key, lag] : lags) {
      auto [enable, from, to, bits] = key;
      if (enable != node.operands[2] || to != stage || std::exchange(lag.isPrinted, true)) continue;
      out << formatv("  always @(posedge clk) if ({0}_start) {1} <= 0; else if (({2}) != ({3})) {1} <= {2} ? "
                     "{1} + {4} : {1} - {4};\n",
                     name, lag.name, lag.enters, shifts, literal(bits, 1));
    }
  }

  /// The signals of a link are this, and this with `_ready` and `_data`.
  std::string linkName(const Link& link) {
    if (!link.isChannel())
      return connections.units[firstUnit + link.index].name +
             std::array{"_request", "_reply", "_drain"}[link.kind - Link::Request];
    auto [entry, isNew] = connections.channels.try_emplace({link.index, link.kind == Link::Write});
    if (isNew)
      entry->second.name = numbered(link.kind == Link::Write ? "write" : "read",
                                    StringRef(system.channels[link.index].name).split('[').first,
                                    connections.channels.size() - 1);
    return entry->second.name;
  }

  void printWaits(ArrayRef<NodeId> members, int stage) {
    auto users =
        to_vector(make_filter_range(members, [&](NodeId id) { return usesLink(graph.nodes[id].op); }));
    sort(users,
         [&](NodeId left, NodeId right) { return graph.nodes[left].index < graph.nodes[right].index; });
    auto kindOf = [&](NodeId id) { return pipeline.links[graph.nodes[id].index].kind; };
    for (auto [position, id] : enumerate(users)) {
      bool isEager =
          pipeline.hasEagerWrites && kindOf(id) == Link::Write &&
          any_of(drop_begin(users, position), [&](NodeId later) { return kindOf(later) == Link::Read; });
      useLink(id, isEager);
    }
    if (auto own = waiting.find(stage); own != waiting.end())
      out << formatv("  assign {0} = {1};\n", goes(stage),
                     both("!(" + anyOf(own->second) + ")", goes(stage + 1)));
  }

  void useLink(NodeId id, bool isEager) {
    const Node& node = graph.nodes[id];
    const Link& link = pipeline.links[node.index];
    std::string signal = linkName(link);
    std::string own = datapath.nameOf(id);
    Connections::Driver driver{firing(node), both(valid(node.stage), operand(node, 0)), {}};
    if (node.operands.size() > 1) driver.values.push_back(operand(node, 1));
    std::string asks = driver.wants;
    if (!mayWait(node.op)) driver.fires = both(driver.fires, signal + "_ready");
    if (isEager) {
      // It needs only what comes before it in the program.
      asks = both(asks, "!" + own + "_sent");
      driver.fires = formatv("{0} && {1}_ready && !({2})", asks, signal, anyOf(waiting[node.stage]));
      out << formatv(
          "  reg {0}_sent;\n  always @(posedge clk) {0}_sent <= !rst && !{1} && ({0}_sent || {2});\n", own,
          goes(node.stage), driver.fires);
    }
    out << formatv("  wire {0}_waits = {1} && !{2}_ready;{3}\n", own, asks, signal,
                   commentOn(graph.originOf(id).place));
    if (mayWait(node.op)) waiting[node.stage].push_back(own + "_waits");
    addSite(id, own + "_waits");
    if (link.isChannel())
      return connections.channels[{link.index, link.kind == Link::Write}].drivers.push_back(
          std::move(driver));
    Connections::Unit& unit = connections.units[firstUnit + link.index];
    unit.hasReplies |= link.kind == Link::Reply;
    if (link.kind != Link::Request) unit.hurries.push_back(own + "_waits");
    if (link.kind != Link::Drain) out << formatv("  assign {0} = {1};\n", signal, driver.fires);
    if (link.kind == Link::Request)
      out << formatv("  assign {0}_data = {1};\n", signal, driver.values.front());
  }

  void addSite(NodeId id, std::string signal) {
    using Kind = image::ModelSite::Kind;
    const Node& node = graph.nodes[id];
    const Link& link = pipeline.links[node.index];
    const Origin& origin = graph.originOf(id);
    Kind kind = link.kind == Link::Read ? Kind::Read
                : link.kind == Link::Write
                    ? Kind::Write
                    : std::array{Kind::Load, Kind::Store, Kind::Atomic}[pipeline.ports[link.index].kind];
    connections.sites.push_back({0, kind, !mayWait(node.op),
                                 link.isChannel() ? system.channels[link.index].name : origin.name,
                                 origin.place.file, origin.place.line});
    connections.waits.push_back(std::move(signal));
  }

  void printControl() {
    unsigned interval = pipeline.schedule.interval;
    std::string issues = pipeline.isLoop ? valid(0) : "1'b0";
    std::string ends = anyOf(exits);
    if (pipeline.isLoop && interval > 1) {
      // It counts down to the next iteration, and rests at zero.
      unsigned bits = Log2_32_Ceil(interval);
      out << formatv("  reg {0} {1}_pause;\n  always @(posedge clk)\n    if (rst || {2}) {1}_pause <= 0;\n",
                     range(bits), name, ends);
      out << formatv("    else if ({1}) {0}_pause <= {2} ? {3} : {0}_pause == 0 ? {4} : {0}_pause - {5};\n",
                     name, goes(0), valid(0), literal(bits, interval - 1), literal(bits, 0),
                     literal(bits, 1));
      issues = formatv("{0}_pause == {1}", name, literal(bits, 1));
    }
    out << "  always @(posedge clk) begin\n";
    for (int first = 0; first < depth; first = lastWith(first) + 1) {
      int last = lastWith(first);
      SmallVector<std::string> next{first ? passes(first - 1) : issues};
      if (last > first) next.push_back(formatv("{0}_valid[{1}:{2}]", name, last - 1, first));
      out << formatv("    if ({0}) {1}_valid[{2}:{3}] <= {4};\n", goes(first), name, last, first,
                     concatenation(next));
    }
    out << formatv("    if ({0}_start) {1} <= 1'b1;\n    if (rst || {2}) {0}_valid <= 0;\n  end\n", name,
                   valid(0), ends);
  }

  struct Lag {
    std::string name, enters;
    bool isPrinted = false;
  };

  raw_ostream& out;
  const System& system;
  const KernelHardware& kernel;
  const Pipeline& pipeline;
  const Graph& graph;
  Connections& connections;
  std::string name;
  int depth;
  size_t firstUnit;
  Datapath datapath;
  /// The stages that may wait, and what for.
  std::map<int, std::vector<std::string>> waiting;
  std::vector<std::string> exits;
  /// By their enable, their two stages and their width.
  std::map<std::tuple<NodeId, int, int, unsigned>, Lag> lags;
};

} // namespace

void printPipeline(raw_ostream& out, const System& system, const KernelHardware& kernel, size_t index,
                   Connections& connections) {
  PipelinePrinter(out, system, kernel, index, connections).run();
}

} // namespace weft::compiler::rtl
