#include "compiler/backends/rtl/verilog/print_system.h"

#include "abi/hardware.h"
#include "compiler/backends/rtl/verilog/datapath.h"
#include "compiler/backends/rtl/verilog/interfaces.h"
#include "compiler/backends/rtl/verilog/kernel_module.h"
#include "compiler/backends/rtl/verilog/text.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

// clang-format off
constexpr const char* storageModules =
#include "storage.v.inc"
;
constexpr const char* controlModules =
#include "control.v.inc"
;
constexpr const char* busModules =
#include "bus.v.inc"
;
constexpr const char* unitModules =
#include "units.v.inc"
;
constexpr const char* atomicModule =
#include "atomics.v.inc"
;
constexpr const char* avalonModule =
#include "avalon.v.inc"
;
constexpr const char* modelFunctions =
#include "models.v.inc"
;
// clang-format on

constexpr const char* heading =
    R"(// Written by Weft, for {0} at {1} MHz. The top module is weft_design. Everything is synchronous to `clk`, and
// `rst` must be high for two cycles.
// verilator lint_off DECLFILENAME
// verilator lint_off UNUSED
`timescale 1ns / 1ps

)";

class SystemPrinter {
public:
  explicit SystemPrinter(const System& system)
      : system(system), model(result.model), bus(system.options.busBytes()), ends(system.channels.size()) {}

  Verilog run() {
    result.part = system.part;
    result.targetMegahertz = system.targetMegahertz;
    model.busBytes = bus;
    model.megahertz = system.megahertz;
    declarations << "  reg was_reset;\n";
    logic << "  always @(posedge clk) was_reset <= rst;\n";
    for (const KernelHardware& kernel : system.kernels) addKernel(kernel);
    for (auto [number, channel] : enumerate(system.channels)) addChannel(number, channel);
    if (!atomics.empty()) addAtomicUnit();
    printControlPort(declarations, logic, blocks, result.ports);
    printMemoryPort(declarations, logic, system.options, model.readers.size(), model.writers.size(),
                    result.ports);
    logic << formatv("\n  // For simulators: the places that wait in this cycle, and whether a packet "
                     "moves.\n  assign waits = {0};\n  assign moves = {1};\n",
                     waits.empty() ? "1'b0" : concatenation(waits), anyOf(moves));
    result.ports.push_back({"waits", std::max<unsigned>(model.sites.size(), 1), true});
    result.ports.push_back({"moves", 1, true});
    assemble();
    return std::move(result);
  }

private:
  void assemble() {
    raw_string_ostream out(result.text);
    out << formatv(heading, system.part->name, system.targetMegahertz) << modelFunctions << '\n'
        << storageModules << '\n'
        << controlModules << '\n'
        << busModules;
    if (!model.readers.empty() || !model.writers.empty()) out << '\n' << unitModules;
    if (!atomics.empty()) out << '\n' << atomicModule;
    if (system.options.usesAvalon) out << '\n' << avalonModule;
    for (uint32_t index : operators) printOperator(out, (*system.operators)[index]);
    for (const auto& [text, name] : modules) out << "\nmodule " << name << text;
    out << "\nmodule " << topModule << " (\n    input clk,\n    input rst";
    for (const TopPort& port : result.ports)
      out << formatv(",\n    {0} {1}{2}", port.isOutput ? "output" : "input",
                     port.width > 1 || port.name == "done" ? range(port.width) + " " : "", port.name);
    std::string body = declarations.str() + logic.str();
    model.hash = hashOfParts({result.text, body});
    out << formatv("\n);\n  localparam [127:0] HASH = 128'h{0:x-16}{1:x-16};\n", model.hash.high,
                   model.hash.low)
        << body << "endmodule\n";
  }

  static std::string channelName(size_t number, const image::Channel& channel) {
    return numbered("channel", channel.name, number);
  }

  void addKernel(const KernelHardware& kernel) {
    auto number = static_cast<uint32_t>(model.kernels.size());
    Connections connections;
    std::string text = printKernel(system, kernel, connections);
    const std::string& module =
        modules.try_emplace(std::move(text), numbered("kernel", kernel.info->name, modules.size()))
            .first->second;
    std::string name = numbered("k", kernel.name, number);
    result.instances.push_back(name);
    result.modules.push_back(module);
    operators.merge(connections.operators);
    image::ModelKernel& described = model.kernels.emplace_back(
        kernel.name, 0, kernel.limits.runsOneItem, kernel.limits.dimensions, kernel.limits.groupSize);
    described.localBytes.resize(kernel.info->arguments.size());
    for (auto [argument, bytes] : kernel.localBytes) described.localBytes[argument] = bytes;

    declarations << formatv("  wire {0}_start, {0}_finish;\n  wire {1} {0}_waits;\n", name,
                            range(std::max<size_t>(connections.waits.size(), 1)));
    logic << '\n';
    if (kernel.isAutorun())
      logic << formatv("  assign {0}_start = was_reset && !rst;\n", name);
    else
      blocks.push_back({name, described.block = abi::hardware::blockOf(blocks.size())});
    if (!connections.waits.empty()) waits.push_back(name + "_waits");
    for (image::ModelSite& site : connections.sites)
      model.sites.emplace_back(std::move(site)).kernel = number;

    std::vector<std::string> signals{formatv("clk, rst, {0}_start, {0}_finish, {0}_waits", name)};
    for (uint32_t index : connections.slots)
      if (const Slot& slot = kernel.slots[index]; slot.firstControlBit)
        signals.push_back(blocks.back().bits(*slot.firstControlBit, slot.width));
    for (auto [channel, isWritten] : make_first_range(connections.channels)) {
      ends[channel][isWritten] = true;
      signals.push_back(formatv(isWritten ? "{0}_push, {0}_in, {0}_room" : "{0}_pop, {0}_out, {0}_filled",
                                channelName(channel, system.channels[channel])));
    }
    signals.emplace_back("read_word");
    for (const Connections::Unit& unit : connections.units) signals.push_back(connect(*unit.port, number));
    logic << formatv("  {0} {1} (\n      {2});\n", module, name, llvm::join(signals, ",\n      "));
  }

  std::string connect(const Port& port, uint32_t kernel) {
    image::ModelUnit unit{kernel, port.origin.name, port.origin.place.file, port.origin.place.line,
                          port.mayOverreach ? port.bytes : 0};
    auto& list = port.kind == Port::Load ? model.readers : port.kind == Port::Store ? model.writers : atomics;
    size_t id = list.size();
    list.push_back(std::move(unit));
    if (port.kind == Port::Load)
      return formatv("read_valid[{0}], read_command[{1}+:36], read_taken[{0}], read_arrives[{0}]", id,
                     36 * id);
    if (port.kind == Port::Store)
      return formatv("write_valid[{0}], write_command[{1}+:36], write_taken[{0}], write_word[{2}+:{3}], "
                     "write_pops[{0}], write_done[{0}]",
                     id, 36 * id, 9 * bus * id, 9 * bus);
    return formatv("atomic_request[{0}], atomic_request_data[{1}+:166], atomic_request_ready[{0}], "
                   "atomic_reply[{0}], atomic_reply_data[{2}+:64], atomic_reply_ready[{0}]",
                   id, 166 * id, 64 * id);
  }

  void addAtomicUnit() {
    size_t count = atomics.size();
    size_t reader = model.readers.size();
    size_t writer = model.writers.size();
    // Its transfers do not say whose they are.
    image::ModelUnit unit = atomics.front();
    if (count > 1) unit = {image::ModelUnit::anyKernel};
    model.readers.push_back(unit);
    model.writers.push_back(unit);
    declarations << formatv(
        "  wire {0} atomic_request, atomic_request_ready, atomic_reply, atomic_reply_ready;\n  wire {1} "
        "atomic_request_data;\n  wire {2} atomic_reply_data;\n  wire [35:0] atomic_command;\n",
        range(count), range(166 * count), range(64 * count));
    logic << formatv("\n  weft_atomic_unit #({0}, {1}, {2}) atomic_unit (\n      clk, rst, atomic_request, "
                     "atomic_request_data, atomic_request_ready, atomic_reply, atomic_reply_data,\n"
                     "      atomic_reply_ready, read_valid[{3}], atomic_command, read_taken[{3}], "
                     "read_arrives[{3}], read_word,\n"
                     "      write_valid[{4}], write_taken[{4}], write_word[{5}+:{6}], write_done[{4}]);\n",
                     bus, count, std::max(Log2_64_Ceil(count), 1U), reader, writer, 9 * bus * writer,
                     9 * bus);
    logic << formatv("  assign read_command[{0}+:36] = atomic_command;\n  assign write_command[{1}+:36] = "
                     "atomic_command;\n",
                     36 * reader, 36 * writer);
  }

  void addChannel(size_t number, const image::Channel& channel) {
    auto [isRead, isWritten] = ends[number];
    if (!isRead && !isWritten) return;
    std::string name = channelName(number, channel);
    unsigned width = 8 * channel.packetBytes;
    declarations << formatv("  wire {0}_push, {0}_room, {0}_pop, {0}_filled;\n  wire {1} {0}_in, {0}_out;\n",
                            name, range(width));
    logic << formatv("  weft_fifo #({1}, {2}) {0} (\n      clk, rst, {0}_push, {0}_in, {0}_room, {0}_pop, "
                     "{0}_out, {0}_filled);\n",
                     name, width, Log2_32(channel.depth));
    moves.push_back(name + "_push");
    moves.push_back(name + "_pop");
    if (channel.io.empty()) {
      if (!isRead) logic << formatv("  assign {0}_pop = 1'b0;\n", name);
      if (!isWritten) logic << formatv("  assign {{{0}_push, {0}_in} = 0;\n", name);
      return;
    }
    std::string stream = (isWritten ? "m_axis_" : "s_axis_") + wordOf(channel.name);
    while (is_contained(map_range(model.streams, std::mem_fn(&image::ModelStream::signal)), stream))
      stream += "_" + std::to_string(number);
    model.streams.push_back({channel.name, channel.io, stream, channel.packetBytes, isWritten});
    result.ports.insert(result.ports.end(), {{stream + "_tdata", width, isWritten},
                                             {stream + "_tvalid", 1, isWritten},
                                             {stream + "_tready", 1, !isWritten}});
    logic << formatv(
        isWritten
            ? "  assign {{{1}_tdata, {1}_tvalid, {0}_pop} = {{{0}_out, {0}_filled, {0}_filled && "
              "{1}_tready};\n"
            : "  assign {{{0}_in, {1}_tready, {0}_push} = {{{1}_tdata, {0}_room, {0}_room && {1}_tvalid};\n",
        name, stream);
  }

  const System& system;
  Verilog result;
  image::Model& model;
  unsigned bus;
  /// Whether each channel is read, and written.
  std::vector<std::array<bool, 2>> ends;
  /// Their names, by their text.
  MapVector<std::string, std::string, std::map<std::string, unsigned>> modules;
  std::set<uint32_t> operators;
  std::vector<RegisterBlock> blocks;
  std::vector<image::ModelUnit> atomics;
  std::vector<std::string> waits, moves;
  std::string declarationText, logicText;
  raw_string_ostream declarations{declarationText}, logic{logicText};
};

} // namespace

Verilog printSystem(const System& system) { return SystemPrinter(system).run(); }

} // namespace weft::compiler::rtl
