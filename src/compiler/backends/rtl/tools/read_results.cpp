#include "compiler/backends/rtl/tools/read_results.h"

#include "compiler/backends/rtl/tools/harness.h"
#include "compiler/backends/rtl/verilog/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

struct Column {
  StringLiteral title;
  /// What the names of its cells start with.
  StringLiteral cells;
};

constexpr Column ecp5Columns[] = {
    {"LUT4s", "LUT4"},      {"Carry cells", "CCU2C"},        {"Flip-flops", "TRELLIS_FF"},
    {"DSPs", "MULT18X18D"}, {"LUT RAMs", "TRELLIS_DPR16X4"}, {"Block RAMs", "DP16KD"}};
constexpr Column intelColumns[] = {{"LUTs", "MISTRAL_ALUT"},
                                   {"Flip-flops", "MISTRAL_FF"},
                                   {"DSPs", "MISTRAL_MUL"},
                                   {"MLABs", "MISTRAL_MLAB"},
                                   {"Block RAMs", "MISTRAL_M10K"}};

/// An empty one if there is none.
const json::Object& objectIn(const json::Object& parent, StringRef name) {
  static const json::Object empty;
  const json::Object* child = parent.getObject(name);
  return child ? *child : empty;
}

Expected<json::Object> parseObject(StringRef text, StringRef tool) {
  Expected<json::Value> value = json::parse(text);
  if (value && value->getAsObject()) return std::move(*value->getAsObject());
  return createStringError("the report of " + tool +
                           " cannot be read: " + (value ? "it is no object" : toString(value.takeError())));
}

/// The kernel, operator and source line that a step of a path belongs to.
class Tracer {
public:
  explicit Tracer(const Verilog& design) : design(design) { StringRef(design.text).split(lines, '\n'); }

  void add(const json::Object& step) {
    for (StringRef name :
         {step.getString("net").value_or(""), objectIn(step, "to").getString("cell").value_or("")})
      addSignals(name);
  }

  std::string describe() const {
    std::string text =
        kernels.empty() ? "the control port, the bus or a channel" : "kernel " + llvm::join(kernels, " and ");
    return places.empty() ? text : text + ", at " + llvm::join(places, ", ");
  }

private:
  /// Synthesis names nets and cells after the signals near them, behind those of their instances.
  void addSignals(StringRef path) {
    path.consume_front("core.");
    auto [instance, rest] = path.split('.');
    auto found = find(design.instances, instance);
    if (found == design.instances.end()) return;
    size_t number = found - design.instances.begin();
    kernels.insert(design.model.kernels[number].name);
    const StringRef* line = find_if(
        lines, [&](StringRef own) { return own.starts_with("module " + design.modules[number] + " "); });
    // Of the signals that the name starts with, the longest is its own.
    StringRef best, place;
    for (; line != lines.end() && *line != "endmodule"; ++line) {
      auto [code, comment] = line->split(placeMark);
      StringRef name = code.split('=').first.rtrim(" ;(").rsplit(' ').second;
      if (!comment.empty() && name.size() > best.size() && rest.starts_with(name) &&
          !isDigit(rest.size() > name.size() ? rest[name.size()] : ' '))
        std::tie(best, place) = std::pair(name, comment);
    }
    if (!place.empty()) places.insert(place);
  }

  const Verilog& design;
  SmallVector<StringRef> lines;
  SetVector<StringRef> kernels, places;
};

} // namespace

Expected<std::string> describeArea(StringRef statistics, const Verilog& design) {
  Expected<json::Object> root = parseObject(statistics, "Yosys");
  if (!root) return root.takeError();
  ArrayRef<Column> columns = design.part->size.empty() ? ArrayRef<Column>(intelColumns) : ecp5Columns;
  using Row = std::array<int64_t, std::size(ecp5Columns)>;
  MapVector<StringRef, Row> rows;
  Row total{};
  auto addModule = [&](StringRef title, StringRef module) {
    Row& row = rows[title];
    for (const auto& [cell, count] :
         objectIn(objectIn(objectIn(*root, "modules"), ("\\" + module).str()), "num_cells_by_type"))
      for (auto [index, column] : enumerate(columns))
        for (Row* sum : {&row, &total})
          (*sum)[index] += StringRef(cell).starts_with(column.cells) ? count.getAsInteger().value_or(0) : 0;
  };
  for (auto [kernel, module] : zip(design.model.kernels, design.modules))
    addModule(StringRef(kernel.name).split('[').first, module);
  addModule("(channels, control and bus)", harnessModule);
  rows["(all)"] = total;
  size_t width = 0;
  for (StringRef title : make_first_range(rows)) width = std::max(width, title.size());
  std::string text;
  raw_string_ostream out(text);
  out << left_justify("Kernel", width);
  for (const Column& column : columns) out << formatv("{0,13}", column.title);
  for (const auto& [title, row] : rows) {
    out << '\n' << left_justify(title, width);
    for (int64_t count : ArrayRef(row).take_front(columns.size())) out << formatv("{0,13}", count);
  }
  return text + '\n';
}

Expected<std::string> describeTiming(StringRef report, const Verilog& design) {
  Expected<json::Object> root = parseObject(report, "nextpnr");
  if (!root) return root.takeError();
  const json::Object& clocks = objectIn(*root, "fmax");
  const json::Array* paths = root->getArray("critical_paths");
  if (clocks.empty() || !paths) return createStringError("the report of nextpnr has no clock");
  double megahertz = objectIn(clocks, clocks.begin()->first).getNumber("achieved").value_or(0);
  std::string text = formatv("Clock rate on {0}: {1:f1} MHz, for a target of {2}\n", design.part->name,
                             megahertz, design.targetMegahertz);
  for (const json::Value& value : *paths) {
    const json::Object* path = value.getAsObject();
    if (!path || !path->getArray("path") || path->getString("from") != path->getString("to") ||
        path->getString("from") == "<async>")
      continue;
    Tracer tracer(design);
    std::array<double, 2> delays{};
    for (const json::Value& step : *path->getArray("path")) {
      if (!step.getAsObject()) continue;
      delays[step.getAsObject()->getString("type") == "routing"] +=
          step.getAsObject()->getNumber("delay").value_or(0);
      tracer.add(*step.getAsObject());
    }
    text += formatv("Critical path: {0:f1} ns of logic and {1:f1} ns of routing, in {2}\n", delays[0],
                    delays[1], tracer.describe())
                .str();
  }
  return text;
}

} // namespace weft::compiler::rtl
