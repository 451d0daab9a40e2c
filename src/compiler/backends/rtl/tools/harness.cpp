#include "compiler/backends/rtl/tools/harness.h"

#include "compiler/backends/rtl/verilog/text.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

constexpr const char* text = R"(
module {0} (input clk, input serial_in, output reg [{2}:0] inputs, input [{3}:0] outputs, output serial_out);
  reg [{3}:0] sampled, folded;
  assign serial_out = folded[{3}];
  always @(posedge clk) begin
    inputs <= {{inputs[{2}-1:0], serial_in};
    sampled <= outputs;
    folded <= (folded << 1) ^ sampled;
  end
endmodule

module {1} (input clk, input reset, input serial_in, output serial_out);
  wire [{2}:0] inputs;
  wire [{3}:0] outputs;
  reg [1:0] resets;
  always @(posedge clk) resets <= {{resets[0], reset};
  {0} pins (clk, serial_in, inputs, outputs, serial_out);
  {4} core (
      .clk(clk), .rst(resets[1]){5});
endmodule
)";

} // namespace

std::string printHarness(const Verilog& design) {
  bool usesMemory = !design.model.readers.empty() || !design.model.writers.empty();
  std::array<unsigned, 2> used{};
  std::string connections;
  for (const TopPort& port : design.ports) {
    StringRef name = port.name;
    std::string signal = port.isOutput ? "" : literal(port.width, 0);
    if (name != "waits" && name != "moves" &&
        (usesMemory || !(name.starts_with("m_axi_") || name.starts_with("avm_")))) {
      signal =
          formatv("{0}[{1}+:{2}]", port.isOutput ? "outputs" : "inputs", used[port.isOutput], port.width);
      used[port.isOutput] += port.width;
    }
    connections += formatv(",\n      .{0}({1})", name, signal).str();
  }
  return formatv(text, pinsModule, harnessModule, used[0] - 1, used[1] - 1, topModule, connections);
}

} // namespace weft::compiler::rtl
