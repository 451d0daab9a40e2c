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
