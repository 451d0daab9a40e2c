#include "compiler/backends/rtl/verilog/interfaces.h"

#include "abi/hardware.h"
#include "compiler/backends/rtl/verilog/text.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

namespace map = abi::hardware;

/// A port with a value is an output that never changes. Any other goes to the module inside, unless it is
/// not used.
struct Signal {
  StringLiteral name;
  unsigned width;
  enum Kind : uint8_t { In, Out, Unused, Fixed } kind;
  unsigned value = 0;
};

using enum Signal::Kind;

/// Returns the connections of the module inside.
std::string addPorts(raw_ostream& logic, StringRef prefix, ArrayRef<Signal> signals,
                     std::vector<TopPort>& ports) {
  std::string connections;
  for (const Signal& signal : signals) {
    std::string name = (prefix + signal.name).str();
    ports.push_back({name, signal.width, signal.kind == Out || signal.kind == Fixed});
    if (signal.kind == Fixed)
      logic << formatv("  assign {0} = {1};\n", name, literal(signal.width, signal.value));
    if (signal.kind <= Out) connections += formatv(",\n      .{0}({1})", signal.name, name).str();
  }
  return connections;
}

std::string address(uint32_t value) { return formatv("24'h{0:x-}", value); }

} // namespace

std::string RegisterBlock::bits(uint32_t first, unsigned count) {
  SmallVector<std::string> parts;
  for (uint32_t bit = first, end = first + count; bit < end; bit = alignTo(bit + 1, 32)) {
    words.insert(bit / 32 * 4);
    parts.push_back(formatv("{0}_at{1:x-}[{2}:{3}]", instance, bit / 32 * 4,
                            (std::min<uint32_t>(alignTo(bit + 1, 32), end) - 1) % 32, bit % 32));
  }
  return concatenation(parts);
}

void printControlPort(raw_ostream& declarations, raw_ostream& logic, ArrayRef<RegisterBlock> blocks,
                      std::vector<TopPort>& ports) {
  static constexpr Signal signals[] = {{"awaddr", map::controlAddressBits, In},
                                       {"awvalid", 1, In},
                                       {"awready", 1, Out},
                                       {"wdata", 32, In},
                                       {"wstrb", 4, Unused},
                                       {"wvalid", 1, In},
                                       {"wready", 1, Out},
                                       {"bresp", 2, Fixed},
                                       {"bvalid", 1, Out},
                                       {"bready", 1, In},
                                       {"araddr", map::controlAddressBits, In},
                                       {"arvalid", 1, In},
                                       {"arready", 1, Out},
                                       {"rdata", 32, Out},
                                       {"rresp", 2, Fixed},
                                       {"rvalid", 1, Out},
                                       {"rready", 1, In}};
  declarations << "  wire control_write;\n  wire [23:0] control_write_address, control_read_address;\n  wire "
                  "[31:0] control_write_data;\n  reg [31:0] control_read_data;\n";
  logic << "\n  // The control registers\n";
  std::string connections = addPorts(logic, "s_axil_", signals, ports);
  logic << "  weft_control control (\n      .clk(clk), .rst(rst)" << connections
        << ",\n      .write(control_write), .write_address(control_write_address), "
           ".write_data(control_write_data),\n"
           "      .read_address(control_read_address), .read_data(control_read_data));\n";
  ports.push_back({"done", std::max<unsigned>(blocks.size(), 1), true});
  if (blocks.empty()) logic << "  assign done = 1'b0;\n";
  std::string reads;
  auto addRead = [&](uint32_t at, const Twine& value) {
    reads += formatv("      {0}: control_read_data = {1};\n", address(at), value).str();
  };
  addRead(map::magicRegister, literal(32, map::magic));
  for (unsigned word : seq(4U)) addRead(map::hashRegister + 4 * word, formatv("HASH[{0}+:32]", 32 * word));
  for (auto [index, block] : enumerate(blocks)) {
    auto writes = [&](uint32_t offset) {
      return "control_write && control_write_address == " + address(block.address + offset);
    };
    declarations << formatv("  wire {0}_busy;\n  wire [47:0] {0}_cycles, {0}_stalls;\n", block.instance);
    logic << formatv("  weft_launch {0}_launch (\n      clk, rst, {1}, control_write_data[0], {0}_start, "
                     "{0}_finish,\n      |{0}_waits, {0}_busy, done[{2}], {0}_cycles, {0}_stalls);\n",
                     block.instance, writes(map::statusRegister), index);
    for (uint32_t offset : block.words) {
      declarations << formatv("  reg [31:0] {0}_at{1:x-};\n", block.instance, offset);
      logic << formatv("  always @(posedge clk) if ({0}) {1}_at{2:x-} <= control_write_data;\n",
                       writes(offset), block.instance, offset);
    }
    addRead(block.address + map::statusRegister,
            formatv("{{30'd0, done[{0}], {1}_busy}", index, block.instance));
    for (auto [offset, counter] :
         {std::pair(map::cyclesRegister, "cycles"), {map::stallsRegister, "stalls"}}) {
      addRead(block.address + offset, formatv("{0}_{1}[31:0]", block.instance, counter));
      addRead(block.address + offset + 4, formatv("{{16'd0, {0}_{1}[47:32]}", block.instance, counter));
    }
  }
  logic << "  always @*\n    case (control_read_address)\n"
        << reads << "      default: control_read_data = 32'd0;\n    endcase\n";
}

void printMemoryPort(raw_ostream& declarations, raw_ostream& logic, const HardwareOptions& options,
                     size_t readers, size_t writers, std::vector<TopPort>& ports) {
  unsigned bus = options.busBytes();
  logic << "\n  // The bus to memory\n";
  // A direction that no unit uses gets one that never asks.
  if (!readers) logic << "  assign {read_valid, read_command} = 0;\n";
  if (!writers) logic << "  assign {write_valid, write_command, write_word} = 0;\n";
  readers = std::max<size_t>(readers, 1);
  writers = std::max<size_t>(writers, 1);
  unsigned id = std::max(Log2_64_Ceil(std::max(readers, writers)), 1U);
  declarations << formatv(
      "  wire {0} read_valid, read_taken, read_arrives;\n  wire {1} read_command;\n  wire {2} read_word;\n",
      range(readers), range(36 * readers), range(8 * bus));
  declarations << formatv("  wire {0} write_valid, write_taken, write_pops, write_done;\n  wire {1} "
                          "write_command;\n  wire {2} write_word;\n",
                          range(writers), range(36 * writers), range(9 * bus * writers));
  constexpr unsigned incrementing = 1;
  const Signal axi[] = {{"arid", id, Out},
                        {"araddr", map::addressBits, Out},
                        {"arlen", 8, Out},
                        {"arsize", 3, Fixed, Log2_32(bus)},
                        {"arburst", 2, Fixed, incrementing},
                        {"arvalid", 1, Out},
                        {"arready", 1, In},
                        {"rid", id, In},
                        {"rdata", 8 * bus, In},
                        {"rresp", 2, Unused},
                        {"rlast", 1, Unused},
                        {"rvalid", 1, In},
                        {"rready", 1, Fixed, 1},
                        {"awid", id, Out},
                        {"awaddr", map::addressBits, Out},
                        {"awlen", 8, Out},
                        {"awsize", 3, Fixed, Log2_32(bus)},
                        {"awburst", 2, Fixed, incrementing},
                        {"awvalid", 1, Out},
                        {"awready", 1, In},
                        {"wdata", 8 * bus, Out},
                        {"wstrb", bus, Out},
                        {"wlast", 1, Out},
                        {"wvalid", 1, Out},
                        {"wready", 1, In},
                        {"bid", id, In},
                        {"bresp", 2, Unused},
                        {"bvalid", 1, In},
                        {"bready", 1, Fixed, 1}};
  std::vector<TopPort> inner;
  std::string connections = addPorts(logic, "m_axi_", axi, options.usesAvalon ? inner : ports);
  logic << formatv("  weft_bus #({0}, {1}, {2}, {3}) bus (\n      .clk(clk), .rst(rst)", bus, readers,
                   writers, id);
  for (StringRef name :
       {"read_valid", "read_command", "read_taken", "read_arrives", "read_word", "write_valid",
        "write_command", "write_taken", "write_word", "write_pops", "write_done"})
    logic << formatv(",\n      .{0}({0})", name);
  logic << connections << ");\n";
  if (!options.usesAvalon) return;
  for (const TopPort& port : inner)
    declarations << formatv("  wire {0} {1};\n", range(port.width), port.name);
  const Signal avalon[] = {{"address", map::addressBits, Out},
                           {"burstcount", 5, Out},
                           {"read", 1, Out},
                           {"write", 1, Out},
                           {"writedata", 8 * bus, Out},
                           {"byteenable", bus, Out},
                           {"waitrequest", 1, In},
                           {"readdata", 8 * bus, In},
                           {"readdatavalid", 1, In}};
  connections += addPorts(logic, "avm_", avalon, ports);
  logic << formatv("  weft_avalon #({0}, {1}) avalon (\n      .clk(clk), .rst(rst){2});\n", bus, id,
                   connections);
}

} // namespace weft::compiler::rtl
