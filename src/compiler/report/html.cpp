#include "compiler/report/formats.h"

#include "compiler/report/hardware_text.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr const char* style =
#include "page.css.inc"
    ;
constexpr const char* script =
#include "page.js.inc"
    ;
/// Lines with no code or note are shown only this near to one that has some.
constexpr unsigned contextLines = 6;

class KernelSection {
public:
  KernelSection(const KernelReport& kernel, size_t index) : kernel(kernel), index(index) {
    annotate(kernel.place, {});
    for (const Problem& problem : kernel.problems)
      annotate(problem.place, formatv("<div class='note bad'><b>{0}</b>: {1}</div>", nameOf(problem.cause),
                                      escaped(problem.text)));
    auto note = [&](const Place& place, const std::string& text) {
      annotate(place, "<div class=note>" + escaped(text) + "</div>");
    };
    for (const AccessReport& access : foldCopies(kernel.accesses))
      if (access.cause == Cause::None || kernel.hardware) note(access.place, describe(access));
    if (kernel.hardware) {
      for (const LoopReport& loop : kernel.hardware->loops) {
        note(loop.place, "loop: " + describe(loop));
        for (const DependenceReport& dependence : loop.dependences) note(loop.place, describe(dependence));
      }
      for (const ChannelEnd& end : kernel.hardware->ends) note(end.place, describe(end));
    }
    for (const Note& other : kernel.notes) note(other.place, other.subject + ": " + other.text);
    for (const AssemblyLine& line : kernel.assembly) annotate(line.place, {});
  }

  /// Names a line in the page. It is made of numbers, and so needs no escaping.
  std::string keyOf(const Place& place) const {
    return formatv("k{0}-{1}-{2}", index, std::distance(files.begin(), files.find(nameIn(place))),
                   place.line);
  }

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
    if (kernel.code.instructions) fact("Code", describe(kernel.code));
    out << "</dl>\n<div class=panes><div class=source>\n";
    for (const auto& [file, notes] : files) writeFile(out, file, notes, sources);
    out << "</div>\n";
    if (!kernel.assembly.empty()) writeAssembly(out);
    out << "</div>\n";
  }

private:
  using Notes = std::map<unsigned, std::string>;

  static std::string nameIn(const Place& place) {
    return sys::path::remove_leading_dotslash(place.file).str();
  }

  void annotate(const Place& place, const std::string& html) {
    if (place.line) files[nameIn(place)][place.line] += html;
  }

  void writeFile(raw_ostream& out, const std::string& file, const Notes& notes, Sources& sources) const {
    const std::vector<std::string>& lines = sources.linesOf(file);
    out << "<div class=file>" << escaped(file) << (lines.empty() ? " (its text is not at hand)" : "")
        << "</div>\n";
    uint64_t next = 1;
    for (uint64_t noted : make_first_range(notes)) {
      uint64_t first =
          std::max(next, noted > lines.size() ? noted : noted - std::min<uint64_t>(noted, contextLines));
      uint64_t last = std::max(noted, std::min<uint64_t>(noted + contextLines, lines.size()));
      if (first > next) out << "<div class=line>&hellip;</div>\n";
      for (next = first; next <= last; ++next) {
        out << formatv("<div class=line id={0} data-key={0} data-number={1}>{2}</div>",
                       keyOf({file, static_cast<unsigned>(next)}), next,
                       next <= lines.size() ? escaped(lines[next - 1]) : "");
        if (auto found = notes.find(next); found != notes.end()) out << found->second;
        out << '\n';
      }
    }
  }

  void writeAssembly(raw_ostream& out) const {
    out << "<div class=assembly>\n";
    for (const AssemblyLine& line : kernel.assembly) {
      out << "<div";
      if (line.place.line) out << " data-key=" << keyOf(line.place) << " data-number=" << line.place.line;
      out << '>' << escaped(StringRef(line.text).ltrim()) << "</div>\n";
    }
    out << "</div>";
  }

  const KernelReport& kernel;
  size_t index;
  std::map<std::string, Notes> files;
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
  std::string title = "Weft report" + (kernels.empty() ? "" : ": " + escaped(kernels.front().place.file));
  out << "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
         "<meta name=viewport content='width=device-width'>\n"
         "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; "
         "script-src 'unsafe-inline'\">\n"
      << "<title>" << title << "</title>\n<style>\n"
      << style << "</style>\n<h1>" << title << "</h1>\n";
  std::vector<KernelSection> sections;
  for (auto [index, kernel] : enumerate(kernels)) sections.emplace_back(kernel, index);
  if (hasHardware(kernels)) {
    out << "<p class=notice>" << escaped(hardwareNotice) << "</p>\n<div class=drawing>";
    drawGraph(out, ChannelGraph(kernels));
    out << "</div>\n";
  }
  writeProblems(out, kernels, sections);
  for (const KernelSection& section : sections) section.write(out, sources);
  out << "<script>\n" << script << "</script>\n</html>\n";
}

} // namespace weft::compiler
