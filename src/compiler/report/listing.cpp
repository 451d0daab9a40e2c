#include "compiler/report/listing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr size_t longestPattern = 8;
constexpr size_t fewestRepeats = 3;
constexpr size_t fewestFoldedRows = 6;

StringRef firstWord(const AssemblyLine& line) { return getToken(line.text).first; }

bool isLabel(const AssemblyLine& line) { return firstWord(line).ends_with(":"); }

/// A branch names its target last, before any comment.
StringRef lastOperand(const AssemblyLine& line) {
  StringRef code = StringRef(line.text).split(" # ").first.split("//").first.rtrim(" \t;");
  return code.substr(code.find_last_of(" \t,") + 1);
}

} // namespace

Rows findHottestLoop(ArrayRef<AssemblyLine> assembly) {
  std::vector<double> sharesBefore{0};
  for (const AssemblyLine& line : assembly)
    sharesBefore.push_back(sharesBefore.back() + line.share + line.cycles);
  auto heatOf = [&](Rows rows) {
    return std::pair(sharesBefore[rows.end] - sharesBefore[rows.begin], rows.end - rows.begin);
  };
  auto keepHotter = [&](Rows& best, Rows rows) { best = heatOf(rows) > heatOf(best) ? rows : best; };
  StringMap<size_t> labels;
  Rows loop;
  Rows run;
  size_t lastLabel = 0;
  // A loop that starts before this holds another.
  size_t innermostFrom = 0;
  for (auto [row, line] : enumerate(assembly)) {
    if (isLabel(line)) {
      labels[firstWord(line).drop_back()] = lastLabel = row;
    } else if (auto target = labels.find(lastOperand(line));
               target != labels.end() && target->second >= innermostFrom) {
      keepHotter(loop, {target->second, row + 1});
      innermostFrom = target->second;
    }
    keepHotter(run, {lastLabel, row + 1});
  }
  return loop.end == 0 || heatOf(run).first > heatOf(loop).first ? run : loop;
}

Rows findRepeats(ArrayRef<AssemblyLine> assembly, size_t first) {
  for (size_t period = 1; period <= longestPattern; ++period) {
    size_t end = first + period;
    while (end < assembly.size() && !isLabel(assembly[end]) &&
           firstWord(assembly[end]) == firstWord(assembly[end - period]) &&
           assembly[end].place.line == assembly[end - period].place.line)
      ++end;
    size_t folded = (end - first - period) / period * period;
    if (folded >= std::max(fewestFoldedRows, fewestRepeats * period))
      return {first + period, first + period + folded};
  }
  return {first + 1, first + 1};
}

} // namespace weft::compiler
