#include "tools/weft/comparison_table.h"

#include <algorithm>
#include <span>

namespace weft::tool {
namespace {

/// Weft is behind if it takes so many times as long as another, and this much longer.
constexpr double behindRatio = 1.1;
constexpr double behindMilliseconds = 0.1;

} // namespace

double Row::ratio() const {
  double best = 0;
  for (const std::optional<Timing>& other : std::span(timings).subspan(1))
    if (other && other->milliseconds > 0) best = std::max(best, own() / other->milliseconds);
  return best;
}

bool Row::isBehind() const { return ratio() > behindRatio && own() - own() / ratio() > behindMilliseconds; }

void printComparison(const std::vector<std::string>& platforms, const std::map<std::string, Row>& kernels,
                     const Row& builds) {
  std::vector<std::pair<std::string, Row>> rows(kernels.begin(), kernels.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.own(); });
  if (!builds.timings.empty()) rows.emplace_back("(builds)", builds);
  int width = 0;
  for (auto& [name, row] : rows) {
    // SPIR-V allows any name.
    std::ranges::replace_if(name, [](unsigned char letter) { return !std::isprint(letter); }, '?');
    width = std::max(width, static_cast<int>(name.size()));
  }
  auto widthOf = [](const std::string& platform) { return std::max(static_cast<int>(platform.size()), 10); };
  std::printf("\nTotal times in ms. The ratio is Weft's over the best other.\n%-*s %8s", width, "", "count");
  for (const std::string& platform : platforms) std::printf("  %*s", widthOf(platform), platform.c_str());
  std::printf("  %6s  results\n", "ratio");
  for (const auto& [name, row] : rows) {
    std::printf("%-*s %8ju", width, name.c_str(), uintmax_t{row.timings[0].value_or(Timing()).count});
    for (size_t platform = 0; platform < platforms.size(); ++platform)
      if (const std::optional<Timing>& timing = row.timings[platform])
        std::printf("  %*.3f", widthOf(platforms[platform]), timing->milliseconds);
      else
        std::printf("  %*s", widthOf(platforms[platform]), "-");
    row.ratio() == 0 ? std::printf("  %6s", "-") : std::printf("  %6.2f", row.ratio());
    std::printf("%s%s%s\n", row.verdict.empty() ? "" : "  ", row.verdict.c_str(),
                row.isBehind() && !row.verdict.empty() ? "; Weft is behind" : "");
  }
}

} // namespace weft::tool
