#include "profile/formats.h"

#include "profile/wording.h"

#include <llvm/Support/FormatAdapters.h>

using namespace llvm;

namespace weft::profile {
namespace {

constexpr size_t mostTextRows = 12;
constexpr size_t mostProblems = 5;
constexpr size_t longestName = 32;
constexpr size_t longestDetails = 84;
constexpr size_t longestSource = 100;
constexpr size_t longestText = 1000;
constexpr double leastLineShare = 0.01;

void writeTable(raw_ostream& out, ArrayRef<Row> all, bool isWhole) {
  ArrayRef<Row> rows = isWhole ? all : all.take_front(mostTextRows);
  size_t nameWidth = 0;
  size_t sizeWidth = StringRef("global / local").size();
  for (const Row& row : rows) {
    nameWidth = std::max(nameWidth, isWhole ? row.name.size() : std::min(row.name.size(), longestName));
    sizeWidth = std::max(sizeWidth, row.size.size());
  }
  auto write = [&](StringRef name, StringRef time, StringRef count, StringRef size, StringRef details) {
    std::string line = formatv("  {0} {1,9} {2,8}  {3}  {4}", fmt_align(name, AlignStyle::Left, nameWidth),
                               time, count, fmt_align(size, AlignStyle::Left, sizeWidth), details);
    out << StringRef(line).rtrim() << '\n';
  };
  write("", "time", "count", "global / local", "schedule");
  for (const Row& row : rows)
    write(shortened(row.name, std::max<size_t>(nameWidth, 3)), duration(row.seconds),
          std::to_string(row.count), row.size,
          shortened(row.details, isWhole ? longestText : longestDetails));
  double rest = 0;
  for (const Row& row : all.drop_front(rows.size())) rest += row.seconds;
  if (rows.size() < all.size())
    out << formatv("  and {0} more, with {1}\n", all.size() - rows.size(), duration(rest));
}

void writeSource(raw_ostream& out, const Kernel* kernel, const Place& place) {
  if (StringRef text = kernel && kernel->sources ? kernel->sources->textAt(place) : ""; !text.empty())
    out << "       | " << shortened(text, longestSource) << '\n';
}

void writeProblems(raw_ostream& out, ArrayRef<Problem> problems) {
  out << (problems.empty() ? "\nNo problems found.\n" : "\nProblems, worst first:\n");
  for (auto [index, problem] : enumerate(problems)) {
    out << formatv("  {0,2}. {1}: {2}{3}\n", index + 1, duration(problem.seconds), problem.cause,
                   problem.kernel ? " in " + shortened(whereIs(problem), longestText) : "")
        << "      " << shortened(problem.text, longestText) << '\n';
    writeSource(out, problem.kernel, problem.place);
    out << "      Remedy: " << problem.remedy << '\n';
  }
}

void writeKernel(raw_ostream& out, const Kernel& kernel, bool isWhole) {
  std::string name = "Kernel '" + shortened(kernel.launches.name, longestText) + "': ";
  if (kernel.roofline) out << name << describe(*kernel.roofline) << ".\n";
  for (const std::string& caveat : kernel.caveats) out << name << shortened(caveat, longestText) << '\n';
  auto hottest =
      std::ranges::max_element(kernel.lines, {}, [](const auto& line) { return line.second.seconds; });
  if (!isWhole && hottest != kernel.lines.end() && hottest->first.line != 0)
    out << formatv("{0}{1} of its time is at line {2}.\n", name,
                   percent(hottest->second.seconds / kernel.launches.seconds()), hottest->first.line);
  if (!isWhole) return;
  for (const auto& [place, line] : kernel.lines) {
    double share = line.seconds / kernel.launches.seconds();
    if (share < leastLineShare && !line.trips) continue;
    std::string where = place.line ? formatv("{0}:{1}", place.file, place.line).str() : "no line";
    std::string facts = describe(line);
    out << formatv("  {0,4} {1}{2}\n", percent(share), shortened(where, longestText),
                   facts.empty() ? "" : ": " + facts);
    writeSource(out, &kernel, place);
  }
}

} // namespace

void writeText(raw_ostream& out, const Profile& profile, bool isWhole) {
  out << describeRun(profile) << "\n\n";
  writeTable(out, rowsOf(profile), isWhole);
  writeProblems(out, ArrayRef(profile.problems).take_front(isWhole ? SIZE_MAX : mostProblems));
  if (!profile.kernels.empty() && !profile.kernels.front().lines.empty()) out << '\n';
  for (const Kernel& kernel : ArrayRef(profile.kernels).take_front(isWhole ? SIZE_MAX : 3))
    writeKernel(out, kernel, isWhole);
}

} // namespace weft::profile
