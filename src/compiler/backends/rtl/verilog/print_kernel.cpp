#include "compiler/backends/rtl/verilog/kernel_module.h"
#include "compiler/backends/rtl/verilog/text.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

using Drivers = ArrayRef<Connections::Driver>;

std::string firesOf(Drivers drivers) {
  return anyOf(to_vector(map_range(drivers, std::mem_fn(&Connections::Driver::fires))));
}

std::string valueOf(Drivers drivers, size_t index) {
  std::string choice;
  for (const Connections::Driver& driver : drivers.drop_back())
    choice += formatv("{0} ? {1} :\n      ", driver.wants, driver.values[index]).str();
  return choice + drivers.back().values[index];
}

class KernelPrinter {
public:
  KernelPrinter(const System& system, const KernelHardware& kernel, Connections& connections)
      : system(system), kernel(kernel), connections(connections), bus(system.options.busBytes()) {}

  std::string run() {
    for (size_t index : seq(kernel.pipelines.size()))
      printPipeline(logic, system, kernel, index, connections);
    logic << '\n';
    ports = {"input clk", "input rst", "input start", "output finish",
             formatv("output {0} waits", range(std::max<size_t>(connections.waits.size(), 1)))};
    printSlots();
    printChannels();
    ports.push_back(formatv("input {0} read_word", range(8 * bus)));
    for (uint32_t bank : connections.banks) printBank(bank);
    for (const Connections::Unit& unit : connections.units) printUnit(unit);
    printControl();
    return " (\n    " + llvm::join(ports, ",\n    ") + "\n);\n" + declarations.str() + logic.str() +
           "endmodule\n";
  }

private:
  void printSlots() {
    for (uint32_t index : connections.slots) {
      const Slot& slot = kernel.slots[index];
      std::string signal = range(slot.width) + " " + slotName(kernel, index);
      if (slot.firstControlBit)
        ports.push_back("input " + signal);
      else
        declarations << "  reg " << signal << ";\n";
    }
    logic << "  always @(posedge clk) begin\n";
    for (const auto& [index, driver] : connections.slotWrites)
      if (connections.slots.contains(index))
        logic << formatv("    if ({0}) {1} <= {2};\n", driver.fires, slotName(kernel, index),
                         driver.values.front());
    logic << "  end\n";
  }

  void printChannels() {
    for (const auto& [key, channel] : connections.channels) {
      auto [number, isWritten] = key;
      ports.push_back("output " + channel.name);
      ports.push_back(formatv("{0} {1} {2}_data", isWritten ? "output" : "input",
                              range(8 * system.channels[number].packetBytes), channel.name));
      ports.push_back(formatv("input {0}_ready", channel.name));
      logic << formatv("  assign {0} = {1};\n", channel.name, firesOf(channel.drivers));
      if (isWritten)
        logic << formatv("  assign {0}_data = {1};\n", channel.name, valueOf(channel.drivers, 0));
    }
  }

  void printBank(uint32_t index) {
    const Bank& bank = kernel.banks[index];
    std::string name = bankName(kernel, index);
    declarations << formatv("  reg {0} {1}[0:{2}];\n", range(bank.wordBits), name,
                            std::max<uint64_t>(bank.rows, 2) - 1);
    if (!bank.contents.empty()) {
      declarations << "  initial begin\n";
      for (auto [row, word] : enumerate(bank.contents))
        declarations << formatv("    {0}[{1}] = {2};\n", name, row, literal(word));
      declarations << "  end\n";
    }
    if (Drivers writes = connections.bankWrites[index]; !writes.empty())
      logic << formatv("  always @(posedge clk) if ({0}) {1}[{2}] <= {3};\n", firesOf(writes), name,
                       valueOf(writes, 0), valueOf(writes, 1));
  }

  void printUnit(const Connections::Unit& unit) {
    const Port& port = *unit.port;
    const std::string& name = unit.name;
    auto addPorts = [&](ArrayRef<std::tuple<StringRef, unsigned, StringRef>> list) {
      std::string names;
      for (auto [direction, width, suffix] : list) {
        ports.push_back(formatv("{0} {1} {2}_{3}", direction, range(width), name, suffix));
        names += formatv(", {0}_{1}", name, suffix).str();
      }
      return names;
    };
    if (port.kind == Port::Atomic) {
      addPorts({{"output", 1, "request"},
                {"output", 166, "request_data"},
                {"input", 1, "request_ready"},
                {"output", 1, "reply"},
                {"input", 64, "reply_data"},
                {"input", 1, "reply_ready"}});
      return;
    }
    bool isLoad = port.kind == Port::Load;
    declarations << formatv("  wire {0}_request, {0}_request_ready, {0}_reply, {0}_reply_ready{1};\n", name,
                            isLoad ? "" : ", " + name + "_drain_ready");
    declarations << formatv("  wire {0} {1}_request_data;\n", range(32 + (isLoad ? 0 : 9 * port.bytes)),
                            name);
    std::string sizes = formatv(".BUS({0}), .BYTES({1}), .ALIGN({2}), .BURST({3})", bus, port.bytes,
                                port.alignment, port.isStreaming ? 16 : 1);
    std::string requests = formatv("{0}_request, {0}_request_data, {0}_request_ready, {0}_reply", name);
    std::string outside =
        addPorts({{"output", 1, "valid"}, {"output", 36, "command"}, {"input", 1, "taken"}});
    // The queues cover the latency, but for a port that is known to need few words in that time.
    unsigned wordsLog = !port.isStreaming ? 4 : port.words > 0 && port.words <= 0.25 ? 5 : 7;
    if (isLoad) {
      declarations << formatv("  wire {0} {1}_reply_data;\n", range(8 * port.bytes), name);
      logic << formatv("  weft_load_unit #({0}, .REUSE({1}), .LOG({2}), .WORDS_LOG({3})) {4} ({5}\n", sizes,
                       int{port.mayReuse}, port.isStreaming ? 7 : 4, wordsLog, name,
                       commentOn(port.origin.place));
      logic << formatv(
          "      clk, rst, {0}, {1}, {2}_reply_data,\n      {2}_reply_ready{3}{4}, read_word);\n",
          unit.restart, requests, name, outside, addPorts({{"input", 1, "arrives"}}));
      return;
    }
    if (!unit.hasReplies) logic << formatv("  assign {0}_reply = 1'b0;\n", name);
    std::vector<std::string> hurries = unit.hurries;
    hurries.emplace_back("is_ending");
    drained.push_back(name + "_drain_ready");
    logic << formatv("  weft_store_unit #({0}, .REPLIES({1}), .LOG({2})) {3} ({4}\n", sizes,
                     int{unit.hasReplies}, port.isStreaming ? 5 : 3, name, commentOn(port.origin.place));
    logic << formatv(
        "      clk, rst, {0}, {1},\n      {2}_reply_ready, {2}_drain_ready{3}{4});\n", anyOf(hurries),
        requests, name, outside,
        addPorts({{"output", 9 * bus, "word"}, {"input", 1, "word_taken"}, {"input", 1, "done"}}));
  }

  void printControl() {
    declarations << "  reg is_ending;\n  wire p0_start = start;\n";
    logic << "  // Each pipeline starts the next. The kernel is done once its stores are.\n  always "
             "@(posedge clk) begin\n";
    for (uint32_t index : seq<uint32_t>(1, kernel.pipelines.size())) {
      declarations << formatv("  reg p{0}_start;\n", index);
      logic << formatv("    p{0}_start <= !rst && ({1});\n", index, anyOf(connections.exits[index]));
    }
    logic << formatv("    is_ending <= !rst && (({0}) || (is_ending && !finish));\n  end\n",
                     anyOf(connections.exits[endOfKernel]));
    drained.emplace_back("is_ending");
    logic << formatv("  assign finish = &{{{0}};\n", concatenation(drained));
    logic << formatv("  assign waits = {0};\n",
                     connections.waits.empty() ? "1'b0" : concatenation(connections.waits));
  }

  const System& system;
  const KernelHardware& kernel;
  Connections& connections;
  unsigned bus;
  std::vector<std::string> ports, drained;
  std::string declarationText, logicText;
  raw_string_ostream declarations{declarationText}, logic{logicText};
};

} // namespace

std::string slotName(const KernelHardware& kernel, uint32_t slot) {
  return numbered(kernel.slots[slot].firstControlBit ? "given" : "slot", kernel.slots[slot].name, slot);
}

std::string bankName(const KernelHardware& kernel, uint32_t bank) {
  return numbered("bank", kernel.banks[bank].name, bank);
}

std::string printKernel(const System& system, const KernelHardware& kernel, Connections& connections) {
  return KernelPrinter(system, kernel, connections).run();
}

} // namespace weft::compiler::rtl
