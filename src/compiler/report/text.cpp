#include "compiler/report/formats.h"

#include "compiler/report/hardware_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

std::string prefixOf(const Place& place) {
  return place.line ? formatv("{0}:{1}: ", place.file, place.line).str() : "";
}

std::string describeNote(const Note& note) { return prefixOf(note.place) + note.subject + ": " + note.text; }

void writeKernel(raw_ostream& out, const KernelReport& kernel, Sources& sources) {
  out << prefixOf(kernel.place) << "kernel " << kernel.name << ", for " << kernel.target << " ("
      << describeStyle(kernel) << ")\n";
  out << (kernel.problems.empty() ? "  No problems found.\n" : "  Problems, worst first:\n");
  for (const Problem& problem : kernel.problems) {
    out << "    " << prefixOf(problem.place) << nameOf(problem.cause) << ": " << problem.text << '\n';
    if (StringRef text = sources.textAt(problem.place); !text.empty()) out << "      | " << text << '\n';
    out << "      Remedy: " << remedyFor(problem.cause) << '\n';
  }
  auto list = [&](StringRef title, const auto& items, auto write) {
    if (!items.empty()) out << "  " << title << ":\n";
    for (const auto& item : items) out << "    " << write(item) << '\n';
  };
  list("Regions", kernel.regions,
       [](const RegionReport& region) { return prefixOf(region.place) + describe(region); });
  list(kernel.hardware ? "Load/store units" : "Accesses", foldCopies(kernel.accesses),
       [](const AccessReport& access) { return prefixOf(access.place) + describe(access); });
  if (kernel.hardware) {
    list("Loops", kernel.hardware->loops, [](const LoopReport& loop) {
      std::string text = prefixOf(loop.place) + describe(loop);
      for (const DependenceReport& dependence : loop.dependences) text += "\n      " + describe(dependence);
      return text;
    });
    list("On-chip memories", kernel.hardware->memories,
         [](const OnChipMemory& memory) { return describe(memory); });
    list("Channels", kernel.hardware->ends,
         [](const ChannelEnd& end) { return prefixOf(end.place) + describe(end); });
    if (const std::optional<BuiltKernel>& built = kernel.hardware->built) {
      out << "  Built " << describe(*built) << '\n';
      list("Pipelines", built->loops,
           [](const LoopTiming& loop) { return prefixOf(loop.place) + describe(loop); });
      list("Ports", built->ports,
           [](const BuiltPort& port) { return prefixOf(port.place) + describe(port); });
      list("Banks", built->memories, [](const MemoryBanking& memory) { return describe(memory); });
    }
    list("Notes", kernel.notes, describeNote);
    return;
  }
  list("Decisions", kernel.notes, describeNote);
  list("Variants", kernel.variants,
       [](const VariantReport& variant) { return variant.name + ": " + variant.when; });
  out << "  Memory: " << describeMemory(kernel) << '\n';
  if (kernel.code.instructions) out << "  Code: " << describe(kernel.code) << '\n';
}

void writeGraph(raw_ostream& out, const ChannelGraph& graph) {
  if (!graph.links.empty()) out << "\nKernels and channels:\n";
  for (const ChannelGraph::Link& link : graph.links)
    out << formatv("  {0} -> {1}: {2}, {3}\n", nameOf(graph.nodes[link.from]), nameOf(graph.nodes[link.to]),
                   nameOf(link), describe(*link.channel));
}

} // namespace

std::string describeStyle(const KernelReport& kernel) {
  return kernel.hardware ? describe(*kernel.hardware) : kernel.variant + " code";
}

std::vector<AccessReport> foldCopies(ArrayRef<AccessReport> accesses) {
  std::vector<AccessReport> folded;
  for (auto [index, access] : enumerate(accesses))
    if (index && access == accesses[index - 1])
      folded.back().copies += access.copies;
    else
      folded.push_back(access);
  return folded;
}

std::string describe(const RegionReport& region) {
  std::string text = formatv("region {0}: {1}", region.number, region.reason);
  if (!region.maskedWidth) return text;
  if (!region.width)
    return text + formatv("; one masked body runs every vector along dimension {0}", region.dimension).str();
  return text +
         formatv(
             "; the main body runs whole vectors along dimension {0}, and a masked body of {1} lanes runs "
             "the ends of rows and vectors that a guard splits",
             region.dimension, region.maskedWidth)
             .str();
}

std::string describe(const AccessReport& access) {
  std::string unit = access.unit.empty() ? "" : ", " + access.unit;
  if (!access.eligible.empty()) unit += " (may be " + join(access.eligible, " or ") + ")";
  return formatv("{0}{1}{2}{3}: {4}, {5} bits{6}; {7}", access.isLocal ? "local " : "", access.kind,
                 access.buffer.empty() ? "" : " '" + access.buffer + "'",
                 access.copies > 1 ? formatv(" ({0} times)", access.copies).str() : "", access.pattern,
                 access.bits, unit, access.reason);
}

std::string describeMemory(const KernelReport& kernel) {
  return formatv("{0} bytes of private arrays for each work-item, {1} bytes of local variables",
                 kernel.privateBytes, kernel.localBytes);
}

std::string describe(const MachineCodeReport& code) {
  if (!code.bytes)
    return formatv("{0} instructions, to which the driver allots registers", code.instructions);
  std::string text = formatv(
      "{0} bytes in {1} instructions; {2} spills and {3} reloads, {4} of them in innermost loops; {5} "
      "bytes of stack",
      *code.bytes, code.instructions, code.spills, code.reloads, code.inLoops, code.stackBytes);
  if (const std::optional<RegisterReport>& used = code.registers)
    text += formatv("; {0} vector and {1} scalar registers, with {2} and {3} spilled; occupancy {4} waves "
                    "for each SIMD",
                    used->vector, used->scalar, used->spilledVector, used->spilledScalar, used->occupancy);
  return text;
}

void writeText(raw_ostream& out, ArrayRef<KernelReport> kernels, Sources& sources) {
  if (kernels.empty()) out << "The program has no kernels.\n";
  if (hasHardware(kernels)) out << hardwareNotice << "\n\n";
  interleave(kernels, out, [&](const KernelReport& kernel) { writeKernel(out, kernel, sources); }, "\n");
  writeGraph(out, ChannelGraph(kernels));
}

} // namespace weft::compiler
