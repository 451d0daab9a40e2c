#include "profile/formats.h"

#include "compiler/report/formats.h"
#include "compiler/report/page.h"
#include "profile/roofline.h"
#include "profile/wording.h"

using namespace llvm;

namespace weft::profile {
namespace {

using compiler::escaped;
using compiler::Panes;

/// The rest of the table is folded.
constexpr size_t mostRows = 15;
/// A line's lanes are told only if it takes this much of the time.
constexpr double leastToldShare = 0.01;

class Page {
public:
  Page(raw_ostream& out, const Profile& profile) : out(out), profile(profile) {
    for (auto [index, kernel] : enumerate(profile.kernels))
      if (kernel.report)
        annotate(kernel, panes.try_emplace(&kernel, index, kernel.report->assembly).first->second);
  }

  void write() {
    compiler::beginPage(out, "Weft profile: " + shortened(join(profile.run.command, " "), 120));
    out << "<p>" << escaped(describeRun(profile)) << "</p>\n<div class=overview><div>";
    std::vector<Row> rows = rowsOf(profile);
    writeTable(ArrayRef(rows).take_front(mostRows));
    if (rows.size() > mostRows) {
      out << "<details><summary>" << rows.size() - mostRows << " more</summary>";
      writeTable(ArrayRef(rows).drop_front(mostRows));
      out << "</details>";
    }
    out << "</div>";
    drawRoofline(out, profile);
    out << "</div>\n";
    writeProblems();
    for (const Kernel& kernel : profile.kernels)
      if (kernel.report) writeKernel(kernel, *kernel.report);
    compiler::endPage(out);
  }

private:
  void annotate(const Kernel& kernel, Panes& own) const {
    for (const Problem& problem : profile.problems)
      if (problem.kernel == &kernel)
        own.annotate(problem.place, formatv("<div class='note bad'><b>{0}</b>: {1}</div>",
                                            escaped(problem.cause), escaped(problem.text)));
    for (const auto& [place, line] : kernel.lines) {
      double share = line.seconds / kernel.launches.seconds();
      own.setShare(place, share);
      if (std::string facts = describe(line); !facts.empty() && (share >= leastToldShare || line.trips))
        own.annotate(place, "<div class=note>" + escaped(facts) + "</div>");
    }
  }

  std::string anchorOf(const Kernel& kernel) const {
    return "kernel" + std::to_string(&kernel - profile.kernels.data());
  }

  void writeTable(ArrayRef<Row> rows) {
    out << "<table><tr><th><th class=number>Time<th class=number>Count<th>Global / local<th>Schedule\n";
    for (const Row& row : rows) {
      std::string name = escaped(row.name);
      if (panes.contains(row.kernel)) name = formatv("<a href='#{0}'>{1}</a>", anchorOf(*row.kernel), name);
      out << formatv(
          "<tr><td class=name>{0}<td class='number bar' style=--share:{1:f2}>{2}<td class=number>{3}"
          "<td class=size>{4}<td>{5}\n",
          name, std::min(row.seconds / std::max(profile.seconds(), 1e-9), 1.0), duration(row.seconds),
          row.count, escaped(row.size), escaped(row.details));
    }
    out << "</table>\n";
  }

  void writeProblems() {
    out << (profile.problems.empty() ? "<p>No problems found.</p>" : "<p>Problems, worst first:</p>")
        << "<ol>\n";
    for (const Problem& problem : profile.problems) {
      std::string where = escaped(whereIs(problem));
      if (auto own = panes.find(problem.kernel); own != panes.end())
        where =
            formatv("<a href='#{0}'>{1}</a>",
                    problem.place.line ? own->second.keyOf(problem.place) : anchorOf(*problem.kernel), where);
      out << formatv("<li>{0}: <b>{1}</b>{2}: {3}<div class=remedy>{4}</div>\n", duration(problem.seconds),
                     escaped(problem.cause), where.empty() ? "" : " in " + where, escaped(problem.text),
                     escaped(problem.remedy));
    }
    out << "</ol>\n";
  }

  void writeKernel(const Kernel& kernel, const compiler::KernelReport& report) {
    out << formatv("<h2 id={0}>{1} <small>{2}, from {3}</small></h2>\n<dl>", anchorOf(kernel),
                   escaped(kernel.launches.name), duration(kernel.launches.seconds()),
                   counted(kernel.samples, "sample"));
    auto fact = [&](StringRef name, StringRef text) {
      out << "<dt>" << name << "<dd>" << escaped(text) << '\n';
    };
    fact("Schedule", describeSchedule(kernel));
    if (kernel.roofline) fact("Speed", describe(*kernel.roofline));
    if (auto unplaced = kernel.lines.find({}); unplaced != kernel.lines.end())
      fact("On no line", percent(unplaced->second.seconds / kernel.launches.seconds()) +
                             " of the time, such as in the loops over work-items");
    fact("Memory", describeMemory(report));
    for (const std::string& caveat : kernel.caveats) fact("Note", caveat);
    out << "</dl>\n";
    panes.at(&kernel).write(out, *kernel.sources);
  }

  raw_ostream& out;
  const Profile& profile;
  std::map<const Kernel*, Panes> panes;
};

} // namespace

void writeHtml(raw_ostream& out, const Profile& profile) { Page(out, profile).write(); }

} // namespace weft::profile
