#include "compiler/report/formats.h"

#include "compiler/report/hardware_text.h"
#include "compiler/report/page.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class KernelSection {
public:
  KernelSection(const KernelReport& kernel, size_t index) : kernel(kernel), panes(index, kernel.assembly) {
    panes.annotate(kernel.place);
    for (const Problem& problem : kernel.problems)
      panes.annotate(problem.place, formatv("<div class='note bad'><b>{0}</b>: {1}</div>",
                                            nameOf(problem.cause), escaped(problem.text)));
    auto note = [&](const Place& place, const std::string& text) {
      panes.annotate(place, "<div class=note>" + escaped(text) + "</div>");
    };
    for (const AccessReport& access : foldCopies(kernel.accesses))
      if (access.cause == Cause::None || kernel.hardware) note(access.place, describe(access));
    if (kernel.hardware) {
      for (const LoopReport& loop : kernel.hardware->loops) {
        note(loop.place, "loop: " + describe(loop));
        for (const DependenceReport& dependence : loop.dependences) note(loop.place, describe(dependence));
      }
      if (kernel.hardware->built)
        for (const LoopTiming& loop : kernel.hardware->built->loops)
          note(loop.place, "pipeline: " + describe(loop));
      for (const ChannelEnd& end : kernel.hardware->ends) note(end.place, describe(end));
    }
    for (const Note& other : kernel.notes) note(other.place, other.subject + ": " + other.text);
  }

  std::string keyOf(const Place& place) const { return panes.keyOf(place); }

  void write(raw_ostream& out, Sources& sources) const {
    out << formatv("<h2>{0} <small>for {1}, {2}</small></h2>\n<dl>", escaped(kernel.name),
                   escaped(kernel.target), escaped(describeStyle(kernel)));
    auto fact = [&](StringRef name, StringRef text) {
      out << "<dt>" << escaped(name) << "<dd>" << escaped(text) << '\n';
    };
    for (const RegionReport& region : kernel.regions)
      fact(region.place.line ? formatv("From line {0}", region.place.line).str() : "From the start",
           describe(region));
    for (const Note& note : kernel.notes)
      if (!note.place.line) fact(note.subject, note.text);
    for (const VariantReport& variant : kernel.variants) fact("Variant " + variant.name, variant.when);
    if (kernel.hardware)
      for (const OnChipMemory& memory : kernel.hardware->memories) fact("Memory", describe(memory));
    else
      fact("Memory", describeMemory(kernel));
    if (kernel.hardware && kernel.hardware->built) {
      fact("Built", describe(*kernel.hardware->built));
      for (const MemoryBanking& memory : kernel.hardware->built->memories) fact("Banks", describe(memory));
      for (const BuiltPort& port : kernel.hardware->built->ports) fact("Port", describe(port));
    }
    if (kernel.code.instructions) fact("Code", describe(kernel.code));
    out << "</dl>\n";
    panes.write(out, sources);
  }

private:
  const KernelReport& kernel;
  Panes panes;
};

void writeProblems(raw_ostream& out, ArrayRef<KernelReport> kernels, ArrayRef<KernelSection> sections) {
  std::vector<std::pair<const Problem*, size_t>> problems;
  for (auto [index, kernel] : enumerate(kernels))
    for (const Problem& problem : kernel.problems) problems.emplace_back(&problem, index);
  sort(problems, [](const auto& left, const auto& right) { return *left.first < *right.first; });
  out << (problems.empty() ? "<p>No problems found.</p>" : "<p>Problems, worst first:</p>") << "<ol>\n";
  for (auto [problem, index] : problems)
    out << formatv("<li><a href='#{0}'>{1}, line {2}</a> ({3}): <b>{4}</b>: {5}<div class=remedy>{6}</div>\n",
                   sections[index].keyOf(problem->place), escaped(kernels[index].name), problem->place.line,
                   escaped(kernels[index].target), nameOf(problem->cause), escaped(problem->text),
                   escaped(remedyFor(problem->cause)));
  out << "</ol>\n";
}

} // namespace

void writeHtml(raw_ostream& out, ArrayRef<KernelReport> kernels, Sources& sources) {
  beginPage(out, "Weft report" + (kernels.empty() ? "" : ": " + kernels.front().place.file));
  std::vector<KernelSection> sections;
  for (auto [index, kernel] : enumerate(kernels)) sections.emplace_back(kernel, index);
  if (hasHardware(kernels)) {
    out << "<p class=notice>" << escaped(hardwareNotice) << "</p>\n<div class=drawing>";
    drawGraph(out, ChannelGraph(kernels));
    out << "</div>\n";
  }
  writeProblems(out, kernels, sections);
  for (const KernelSection& section : sections) section.write(out, sources);
  endPage(out);
}

} // namespace weft::compiler
