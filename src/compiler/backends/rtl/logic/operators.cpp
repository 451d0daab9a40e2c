#include "compiler/backends/rtl/logic/operators.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::rtl {

Wire Operators::call(StringRef name, ArrayRef<Wire> operands, function_ref<Wire(ArrayRef<Wire>)> logic,
                     StringRef model) {
  if (all_of(operands, [](Wire operand) { return operand.constant().has_value(); })) return logic(operands);
  std::string title = formatv("weft_{0}_{1}", name, operands.front().width());
  auto [entry, isNew] = indices.try_emplace(title, operators.size());
  if (isNew) {
    Operator& made = operators.emplace_back();
    made.name = title;
    made.model = model;
    Wires inputs;
    for (auto [index, operand] : enumerate(operands)) {
      made.inputWidths.push_back(operand.width());
      inputs.push_back(make(made.graph, Op::Input, operand.width(), {}, index));
      // Unlike a slot, a port changes in every cycle.
      inputs.back().node().isStatic = false;
    }
    Wire result = logic(inputs);
    made.width = result.width();
    make(made.graph, Op::Output, 0, {result.number(1, 1), result});
    made.graph.tidy();
    made.schedule = schedule(made.graph, clock());
    timings.push_back(made.schedule.timing);
  }
  return make(operands.front().graph(), Op::Call, operators[entry->second].width, operands, entry->second);
}

} // namespace weft::compiler::rtl
