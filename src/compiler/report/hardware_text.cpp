#include "compiler/report/hardware_text.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

std::string counted(uint64_t count, StringRef noun) {
  return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

} // namespace

bool hasHardware(ArrayRef<KernelReport> kernels) {
  return any_of(kernels, [](const KernelReport& kernel) { return kernel.hardware.has_value(); });
}

std::string describe(const HardwareReport& kernel) {
  std::string text = kernel.isSingleWorkItem ? "single work-item" : "NDRange";
  if (kernel.isAutorun) text += ", autorun";
  if (kernel.simdWorkItems > 1) text += ", " + counted(kernel.simdWorkItems, "SIMD work-item");
  if (kernel.copies() == 1) return text;
  auto [x, y, z] = kernel.computeUnits;
  text += formatv(", {0}", x).str();
  if (y > 1 || z > 1) text += formatv("x{0}", y).str();
  if (z > 1) text += formatv("x{0}", z).str();
  return text + " copies";
}

std::string describe(const LoopReport& loop) {
  std::string text = loop.trips ? counted(*loop.trips, "iteration") : "no constant trip count";
  if (loop.isFullyUnrolled)
    text += ", fully unrolled";
  else if (loop.unroll > 1)
    text += formatv(", unrolled {0} times", loop.unroll).str();
  else
    text += loop.refusal.empty() ? ", not unrolled" : ", not unrolled, as " + loop.refusal;
  for (const std::string& pragma : loop.pragmas) text += "; #pragma " + pragma;
  return text;
}

std::string describe(const DependenceReport& dependence) {
  return dependence.kind + " dependence" + (dependence.isIgnored ? ", which ivdep rules out: " : ": ") +
         dependence.text;
}

std::string describe(const OnChipMemory& memory) {
  return formatv("{0} '{1}': {2}; {3} and {4}", memory.isPrivate ? "private" : "local", memory.name,
                 memory.bytes ? counted(*memory.bytes, "byte") : "the host sets its size",
                 counted(memory.loads, "load unit"), counted(memory.stores, "store unit"));
}

std::string describe(const LoopTiming& loop) {
  std::string text = loop.over.empty() ? "" : "the loop over " + loop.over + ": ";
  std::string clock = formatv("logic that ends at line {0} would lower the clock to {1} MHz",
                              loop.slowestLine, loop.megahertz);
  if (loop.form == LoopTiming::Sequential) {
    text += "it runs its inner loops one invocation at a time";
    if (!loop.interval) return text;
    return text + "; as one pipeline, " +
           (loop.limit ? formatv("its interval would be {0}, as {1}", loop.interval, loop.limit->text).str()
            : loop.megahertz ? clock
                             : "its inner loops would share one interval");
  }
  text += formatv("interval {0}, depth {1}", loop.interval, loop.depth).str();
  if (loop.form == LoopTiming::Flattened) text += ", in one pipeline with its nest";
  if (loop.limit) text += "; " + loop.limit->text;
  if (loop.busWords > loop.interval)
    text += formatv("; an iteration takes {0:f1} cycles of the memory bus", loop.busWords).str();
  return loop.megahertz ? text + formatv("; logic that ends at line {0} lowers the clock to {1} MHz",
                                         loop.slowestLine, loop.megahertz)
                                     .str()
                        : text;
}

std::string describe(const MemoryBanking& memory) {
  return formatv("'{0}': {1} of {2} of {3} bits{4}", memory.name, counted(memory.banks, "bank"),
                 counted(memory.rows, "word"), memory.wordBits,
                 memory.copies > 1 ? formatv(", with a copy for each of {0} reads", memory.copies).str()
                                   : "");
}

std::string describe(const BuiltPort& port) {
  return formatv("{0}{1}: {2} bits, {3}", port.kind, port.buffer.empty() ? "" : " '" + port.buffer + "'",
                 port.bits, port.isStreaming ? "in bursts" : "a word at a time");
}

std::string describe(const BuiltKernel& kernel) {
  std::string text = formatv("for {0} at {1} MHz", kernel.part, kernel.targetMegahertz);
  if (kernel.megahertz < kernel.targetMegahertz)
    text += formatv(", of which the design is expected to reach {0}", kernel.megahertz).str();
  return kernel.lanes > 1 ? text + formatv("; {0} work-items run side by side", kernel.lanes).str() : text;
}

std::string describe(const ChannelEnd& end) {
  return formatv("{0}{1} {2}{3}: {4}", end.isBlocking ? "" : "non-blocking ",
                 end.isWrite ? "write to" : "read from",
                 end.channel.extents.empty() ? "" : formatv("{0} of ", end.elements.size()).str(),
                 nameOf(end.channel), describe(end.channel));
}

std::string describe(const ChannelDesign& channel) {
  return counted(channel.bits, "bit") +
         (channel.isPipe ? ", a pipe" : formatv(", depth {0}", channel.depth).str());
}

std::string nameOf(const ChannelDesign& channel) {
  std::string name = channel.name;
  for (uint32_t extent : channel.extents) name += formatv("[{0}]", extent).str();
  return name;
}

std::string nameOf(const ChannelGraph::Link& link) {
  return (link.channel->extents.empty() ? "" : formatv("{0} of ", link.count).str()) + nameOf(*link.channel);
}

std::string nameOf(const ChannelGraph::Node& node) {
  return node.kernel ? node.name : node.kind == "io" ? "io \"" + node.name + "\"" : "(no kernel)";
}

} // namespace weft::compiler
