#include "tools/weft/compare_results.h"

#include <CL/cl.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <regex>
#include <sstream>

namespace weft::tool {
namespace {

struct Difference {
  /// Relative to the largest finite element that was expected.
  double error = 0;
  size_t element = 0;
};

template <class T>
Difference largestDifference(std::string_view expected, std::string_view actual) {
  Difference worst;
  double scale = 0;
  for (size_t index = 0; index < expected.size() / sizeof(T); ++index) {
    T wanted;
    T found;
    std::memcpy(&wanted, &expected[index * sizeof(T)], sizeof(T));
    std::memcpy(&found, &actual[index * sizeof(T)], sizeof(T));
    if (std::isfinite(wanted)) scale = std::max<double>(scale, std::abs(wanted));
    if (wanted == found || (std::isnan(wanted) && std::isnan(found))) continue;
    double error =
        std::isfinite(wanted) && std::isfinite(found) ? std::abs(double{wanted} - found) : INFINITY;
    if (error > worst.error) worst = {error, index};
  }
  if (worst.error != 0) worst.error /= scale;
  return worst;
}

/// Empty unless the argument is known to hold floating-point numbers.
std::optional<Difference> differenceOfNumbers(const image::CapturedArgument& argument,
                                              std::string_view expected, std::string_view actual) {
  static const std::regex pointer(R"((float|double)\d*( __attribute__.*)?\s*\*)");
  std::smatch type;
  std::regex_match(argument.declared.baseTypeName, type, pointer);
  if (type[1] == "float" || argument.channelType == CL_FLOAT)
    return largestDifference<float>(expected, actual);
  if (type[1] == "double") return largestDifference<double>(expected, actual);
  return std::nullopt;
}

} // namespace

Comparison compareResults(const image::Capture& capture, const std::vector<std::string_view>& expected,
                          const std::vector<std::string>& actual, double tolerance) {
  std::optional<double> worst;
  std::ostringstream text;
  text.precision(2);
  for (const image::CapturedArgument& argument : capture.arguments) {
    if (argument.memory == 0) continue;
    std::string_view wanted = expected[argument.memory - 1].substr(argument.offset, argument.size);
    std::string_view found =
        std::string_view(actual[argument.memory - 1]).substr(argument.offset, argument.size);
    if (wanted == found) continue;
    std::optional<Difference> difference = differenceOfNumbers(argument, wanted, found);
    if (difference && difference->error <= tolerance) {
      worst = std::max(worst.value_or(0), difference->error);
      continue;
    }
    text << "DIFFERS: '" << argument.declared.name << "' ";
    if (difference)
      text << "by " << difference->error << " at element " << difference->element;
    else
      text << "from byte " << std::ranges::mismatch(wanted, found).in1 - wanted.begin();
    return {false, text.str()};
  }
  if (!worst) return {true, "same bits"};
  text << "within " << *worst;
  return {true, text.str()};
}

} // namespace weft::tool
