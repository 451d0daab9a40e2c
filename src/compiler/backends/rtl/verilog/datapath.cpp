#include "compiler/backends/rtl/verilog/datapath.h"

#include "compiler/backends/rtl/verilog/text.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// From so many registers in a row, `weft_delay` stands for them. It needs one in every stage, so a loop with
/// a longer interval gains only where that makes a circular buffer.
constexpr int shortestLine = 4;
constexpr int shortestBuffer = 8;

StringRef symbolOf(Op op) {
  switch (op) {
  case Op::And: return "&";
  case Op::Or: return "|";
  case Op::Xor: return "^";
  case Op::Add: return "+";
  case Op::Subtract: return "-";
  case Op::Multiply:
  case Op::SignedMultiply: return "*";
  case Op::ShiftLeft: return "<<";
  case Op::ShiftRight: return ">>";
  case Op::Equal: return "==";
  default: return "<";
  }
}

class OperatorFlow final : public Flow {
public:
  std::string goes(int stage) const override { return formatv("go[{0}]", stage); }
  std::string passes(int stage) const override { return goes(stage); }
  int lastWith(int stage) const override { return stage; }
  std::string inputOf(const Node& input) override { return {static_cast<char>('a' + input.index)}; }
};

void printModel(raw_ostream& out, const Operator& made, int latency) {
  out << "`ifdef WEFT_NATIVE_FLOATS\n";
  for (int stage : seq(latency)) {
    out << formatv("  reg {0} model{1};\n", range(made.width), stage);
    out << formatv("  always @(posedge clk) if (go[{0}]) model{0} <= {1};\n", stage,
                   stage ? formatv("model{0}", stage - 1).str() : made.model);
  }
  out << formatv("  assign result = model{0};\n`else\n", latency - 1);
}

} // namespace

Datapath::Datapath(raw_ostream& out, const Graph& graph, std::string prefix, unsigned interval, Flow& flow)
    : out(out), graph(graph), prefix(std::move(prefix)), interval(static_cast<int>(interval)), flow(flow),
      copies(graph.nodes.size()) {}

std::string Datapath::nameOf(NodeId id) const { return numbered(prefix, graph.originOf(id).name, id); }

void Datapath::define(NodeId id, const std::string& value) {
  out << formatv("  wire {0} {1} = {2};{3}\n", range(graph.nodes[id].width), nameOf(id), value,
                 commentOn(graph.originOf(id).place));
}

std::string Datapath::at(NodeId id, int stage) {
  const Node& node = graph.nodes[id];
  if (node.op == Op::Constant) return literal(node.value);
  if (node.op == Op::Input && node.isStatic) return flow.inputOf(node);
  Copy& copy = copies[id];
  if (node.isStatic) {
    if (copy.name.empty()) define(id, expressionOf(node, stage));
    return copy.name = nameOf(id);
  }
  // Wires cost nothing to lay again, and their parts may be needed anyway.
  if (node.op == Op::Join || node.op == Op::Repeat) {
    if (!copy.name.empty() && copy.lastStage == stage) return copy.name;
    std::string value = expressionOf(node, stage);
    copy = {formatv("{0}_s{1}", nameOf(id), stage), stage};
    out << formatv("  wire {0} {1} = {2};\n", range(node.width), copy.name, value);
    return copy.name;
  }
  if (copy.name.empty()) copy = {node.op == Op::Input ? flow.inputOf(node) : nameOf(id), node.readyStage()};
  while (copy.lastStage < stage) delay(id, copy, stage);
  return copy.name;
}

void Datapath::delay(NodeId id, Copy& copy, int stage) {
  unsigned width = graph.nodes[id].width;
  int from = copy.lastStage;
  int length = std::min(stage, flow.lastWith(from) + 1) - from;
  bool isBuffer = interval == 1 ? length >= shortestLine : length / interval >= shortestBuffer && width > 1;
  Copy next{formatv("{0}_s{1}", nameOf(id), from + (isBuffer ? length : 1)),
            from + (isBuffer ? length : interval)};
  out << formatv("  {0} {1} {2};{3}\n", isBuffer ? "wire" : "reg", range(width), next.name,
                 commentOn(graph.originOf(id).place));
  if (isBuffer)
    out << formatv("  weft_delay #({0}, {1}) {2}_line (clk, {3}, {4}, {2});\n", width, length, next.name,
                   flow.goes(from), copy.name);
  else
    // A register that only iterations fill keeps its value until the next one comes.
    update(interval == 1 ? flow.goes(from) : flow.passes(from), next.name + " <= " + copy.name + ";");
  copy = std::move(next);
}

std::string Datapath::expressionOf(const Node& node, int stage) {
  auto in = to_vector(map_range(node.operands, [&](NodeId operand) { return at(operand, stage); }));
  auto widthOf = [&](unsigned index) { return graph.nodes[node.operands[index]].width; };
  switch (node.op) {
  case Op::Slice:
    if (node.width == widthOf(0)) return in[0];
    return node.width == 1 ? formatv("{0}[{1}]", in[0], node.index).str()
                           : formatv("{0}[{1}:{2}]", in[0], node.index + node.width - 1, node.index).str();
  case Op::Join: return concatenation(in);
  case Op::Repeat: return formatv("{{{0}{{{1}}}", node.width, in[0]);
  case Op::Not: return "~" + in[0];
  case Op::Any: return "|" + in[0];
  case Op::Select: return formatv("{0} ? {1} : {2}", in[0], in[1], in[2]);
  case Op::SignedShiftRight: return formatv("$signed({0}) >>> {1}", in[0], in[1]);
  case Op::SignedLess:
  case Op::SignedMultiply: return formatv("$signed({0}) {1} $signed({2})", in[0], symbolOf(node.op), in[1]);
  case Op::Multiply:
    for (unsigned index : seq(2U))
      if (widthOf(index) < node.width)
        in[index] = concatenation({in[index], literal(node.width - widthOf(index), 0)});
    [[fallthrough]];
  default: return formatv("{0} {1} {2}", in[0], symbolOf(node.op), in[1]);
  }
}

void Datapath::print(NodeId id, const Operators* operators) {
  const Node& node = graph.nodes[id];
  if (is_contained({Op::Input, Op::Join, Op::Repeat}, node.op)) return;
  if (node.op != Op::Call && node.op != Op::Register) return define(id, expressionOf(node, node.stage));
  auto in = to_vector(map_range(node.operands, [&](NodeId operand) { return at(operand, node.stage); }));
  SmallVector<std::string> enables;
  for (int stage = node.stage, end = node.readyStage(); stage < end;) {
    int count = std::min(flow.lastWith(stage) + 1, end) - stage;
    enables.push_back(count == 1 ? flow.goes(stage) : formatv("{{{0}{{{1}}}", count, flow.goes(stage)).str());
    stage += count;
  }
  std::string module =
      node.op == Op::Call ? (*operators)[node.index].name : formatv("weft_register #({0})", node.width).str();
  std::string comment = commentOn(graph.originOf(id).place);
  out << formatv("  wire {0} {1};{2}\n", range(node.width), nameOf(id), comment);
  out << formatv("  {0} {1}_unit ({2}{3}, {1});{4}\n", module, nameOf(id),
                 enables.empty() ? "" : "clk, " + concatenation(enables) + ", ", llvm::join(in, ", "),
                 comment);
}

void Datapath::update(const std::string& condition, const std::string& statement) {
  updates[condition].push_back(statement);
}

void Datapath::finish() {
  for (const auto& [condition, statements] : updates) {
    out << "  always @(posedge clk) " << (condition == "1'b1" ? "" : "if (" + condition + ") ") << "begin\n";
    for (const std::string& statement : statements) out << "    " << statement << '\n';
    out << "  end\n";
  }
}

std::vector<std::vector<NodeId>> nodesByStage(const Graph& graph, unsigned depth) {
  std::vector<std::vector<NodeId>> stages(depth);
  for (auto [id, node] : enumerate(graph.nodes))
    if (!node.isStatic) stages[node.stage].push_back(id);
  return stages;
}

void printOperator(raw_ostream& out, const Operator& made) {
  int latency = made.schedule.timing.latency;
  out << formatv("\n// The result comes {0} cycles after the operands.\nmodule {1} (\n", latency, made.name);
  if (latency) out << formatv("    input clk,\n    input {0} go,\n", range(latency));
  for (auto [index, width] : enumerate(made.inputWidths))
    out << formatv("    input {0} {1},\n", range(width), static_cast<char>('a' + index));
  out << formatv("    output {0} result\n);\n", range(made.width));
  bool hasModel = latency && !made.model.empty();
  if (hasModel) printModel(out, made, latency);
  OperatorFlow flow;
  Datapath datapath(out, made.graph, "n", 1, flow);
  for (auto [stage, members] : enumerate(nodesByStage(made.graph, made.schedule.depth))) {
    if (latency) out << formatv("  // Stage {0}\n", stage);
    for (NodeId id : members) {
      if (const Node& node = made.graph.nodes[id]; node.op == Op::Output) {
        std::string result = datapath.at(node.operands[1], node.stage);
        out << "  assign result = " << result << ";\n";
      } else {
        datapath.print(id, nullptr);
      }
    }
  }
  datapath.finish();
  out << (hasModel ? "`endif\n" : "") << "endmodule\n";
}

} // namespace weft::compiler::rtl
