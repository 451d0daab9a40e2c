#include "compiler/report/formats.h"

#include "compiler/report/hardware_text.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class Writer {
public:
  Writer(raw_ostream& out, Sources& sources) : json(out, 2), sources(sources) {}

  void writeReport(ArrayRef<KernelReport> kernels) {
    json.object([&] {
      json.attribute("format", 1);
      if (hasHardware(kernels)) text("notice", hardwareNotice);
      list("kernels", kernels);
      if (hasHardware(kernels)) write(ChannelGraph(kernels));
    });
  }

private:
  void text(StringRef name, StringRef value) { json.attribute(name, asUtf8(value)); }

  void texts(StringRef name, ArrayRef<std::string> values) {
    json.attributeArray(name, [&] {
      for (const std::string& value : values) json.value(asUtf8(value));
    });
  }

  template <class Items>
  void list(StringRef name, Items&& items) {
    json.attributeArray(name, [&] {
      for (const auto& item : items) json.object([&] { write(item); });
    });
  }

  void write(const Place& place) {
    text("file", place.file);
    json.attribute("line", place.line);
  }

  void write(Cause cause) {
    if (cause == Cause::None) return;
    text("cause", nameOf(cause));
    text("remedy", remedyFor(cause));
  }

  void write(const Problem& problem) {
    write(problem.place);
    text("text", problem.text);
    write(problem.cause);
    if (isHardware) return;
    json.attributeBegin("cycles");
    json.rawValue(formatv("{0:f2}", problem.cycles).str());
    json.attributeEnd();
  }

  void write(const RegionReport& region) {
    json.attribute("number", region.number);
    write(region.place);
    json.attribute("width", std::max(region.width, region.maskedWidth));
    json.attribute("maskedWidth", region.maskedWidth);
    json.attribute("dimension", region.dimension);
    text("reason", region.reason);
    write(region.cause);
  }

  void write(const AccessReport& access) {
    write(access.place);
    json.attribute("column", access.place.column);
    text("source", sources.textAt(access.place));
    text("kind", access.kind);
    text("buffer", access.buffer);
    json.attribute("region", access.region);
    json.attribute("bits", access.bits);
    json.attribute("itemBits", access.itemBits);
    json.attribute("elements", access.elements);
    json.attribute("copies", access.copies);
    text("pattern", access.pattern);
    text("reason", access.reason);
    write(access.cause);
    if (access.unit.empty()) return;
    text("unit", access.unit);
    texts("eligible", access.eligible);
  }

  void write(const DependenceReport& dependence) {
    text("kind", dependence.kind);
    text("name", dependence.name);
    text("text", dependence.text);
    json.attribute("ignored", dependence.isIgnored);
  }

  void write(const LoopReport& loop) {
    write(loop.place);
    json.attribute("trips", loop.trips);
    json.attribute("unroll", loop.unroll);
    json.attribute("fullyUnrolled", loop.isFullyUnrolled);
    if (!loop.refusal.empty()) text("refusal", loop.refusal);
    texts("pragmas", loop.pragmas);
    list("dependences", loop.dependences);
  }

  void write(const OnChipMemory& memory) {
    text("name", memory.name);
    text("space", memory.isPrivate ? "private" : "local");
    json.attribute("bytes", memory.bytes);
    json.attribute("loads", memory.loads);
    json.attribute("stores", memory.stores);
  }

  void write(const LoopTiming& loop) {
    write(loop.place);
    if (!loop.over.empty()) text("over", loop.over);
    text("form", std::array{"pipelined", "flattened", "sequential"}[loop.form]);
    json.attribute("innermost", loop.isInnermost);
    text("text", describe(loop));
    if (loop.form == LoopTiming::Sequential) return;
    json.attribute("interval", loop.interval);
    json.attribute("depth", loop.depth);
    json.attribute("busWords", loop.busWords);
    if (loop.megahertz) json.attribute("megahertz", loop.megahertz);
    if (!loop.limit) return;
    json.attributeObject("limit", [&] {
      text("kind", loop.limit->kind);
      text("name", loop.limit->name);
      text("text", loop.limit->text);
    });
  }

  void write(const MemoryBanking& memory) {
    text("name", memory.name);
    json.attribute("banks", memory.banks);
    json.attribute("words", memory.rows);
    json.attribute("bits", memory.wordBits);
    json.attribute("copies", memory.copies);
  }

  void write(const BuiltPort& port) {
    write(port.place);
    text("kind", port.kind);
    text("buffer", port.buffer);
    json.attribute("bits", port.bits);
    json.attribute("bursts", port.isStreaming);
  }

  void write(const BuiltKernel& kernel) {
    text("part", kernel.part);
    json.attribute("targetMegahertz", kernel.targetMegahertz);
    json.attribute("megahertz", kernel.megahertz);
    json.attribute("maxGroupSize", kernel.groupSize);
    json.attribute("lanes", kernel.lanes);
    list("pipelines", kernel.loops);
    list("ports", kernel.ports);
    list("banks", kernel.memories);
  }

  void write(const HardwareReport& kernel) {
    json.attribute("singleWorkItem", kernel.isSingleWorkItem);
    json.attribute("autorun", kernel.isAutorun);
    json.attribute("computeUnits", json::Array(kernel.computeUnits));
    json.attribute("simdWorkItems", kernel.simdWorkItems);
    list("loops", kernel.loops);
    list("memories", kernel.memories);
    if (kernel.built) json.attributeObject("built", [&] { write(*kernel.built); });
  }

  void write(const ChannelGraph::End& user) {
    text("kernel", user.kernel->name);
    write(user.end->place);
    json.attribute("blocking", user.end->isBlocking);
    json.attribute("count", user.end->elements.size());
  }

  void write(const ChannelGraph::Channel& used) {
    const ChannelDesign& channel = *used.channel;
    text("name", channel.name);
    text("kind", channel.isPipe ? "pipe" : "channel");
    json.attribute("extents", json::Array(channel.extents));
    json.attribute("bits", channel.bits);
    if (!channel.isPipe) json.attribute("depth", channel.depth);
    if (!channel.io.empty()) text("io", channel.io);
    list("writers", used.writers);
    list("readers", used.readers);
  }

  void write(const ChannelGraph::Node& node) {
    text("kind", node.kind);
    text("name", node.name);
    json.attribute("copies", node.kernel ? node.kernel->copies() : 1);
  }

  void write(const ChannelGraph::Link& link) {
    json.attribute("from", link.from);
    json.attribute("to", link.to);
    text("channel", link.channel->name);
    json.attribute("count", link.count);
  }

  void write(const ChannelGraph& graph) {
    list("channels", graph.channels);
    json.attributeObject("graph", [&] {
      list("nodes", graph.nodes);
      list("links", graph.links);
    });
  }

  void write(const Note& note) {
    write(note.place);
    text("subject", note.subject);
    text("text", note.text);
  }

  void write(const VariantReport& variant) {
    text("name", variant.name);
    text("when", variant.when);
  }

  void write(const MachineCodeReport& code) {
    json.attribute("instructions", code.instructions);
    if (!code.bytes) return;
    json.attribute("bytes", *code.bytes);
    json.attribute("stackBytes", code.stackBytes);
    json.attribute("spills", code.spills);
    json.attribute("reloads", code.reloads);
    json.attribute("inInnermostLoops", code.inLoops);
    if (!code.registers) return;
    json.attribute("vectorRegisters", code.registers->vector);
    json.attribute("scalarRegisters", code.registers->scalar);
    json.attribute("spilledVectorRegisters", code.registers->spilledVector);
    json.attribute("spilledScalarRegisters", code.registers->spilledScalar);
    json.attribute("wavesPerSimd", code.registers->occupancy);
  }

  void write(const KernelReport& kernel) {
    isHardware = kernel.hardware.has_value();
    text("name", kernel.name);
    text("target", kernel.target);
    text("variant", kernel.variant);
    write(kernel.place);
    list("problems", kernel.problems);
    list("regions", kernel.regions);
    list("accesses",
         make_filter_range(kernel.accesses, [](const AccessReport& access) { return !access.isLocal; }));
    list("localAccesses",
         make_filter_range(kernel.accesses, [](const AccessReport& access) { return access.isLocal; }));
    list("decisions", kernel.notes);
    list("variants", kernel.variants);
    json.attribute("privateBytes", kernel.privateBytes);
    json.attribute("localBytes", kernel.localBytes);
    if (isHardware) return write(*kernel.hardware);
    json.attributeObject("code", [&] { write(kernel.code); });
  }

  json::OStream json;
  Sources& sources;
  /// Of the kernel that is being written.
  bool isHardware = false;
};

} // namespace

void writeJson(raw_ostream& out, ArrayRef<KernelReport> kernels, Sources& sources) {
  Writer(out, sources).writeReport(kernels);
  out << '\n';
}

} // namespace weft::compiler
