#pragma once

#include "image/capture.h"

namespace weft::tool {

struct Comparison {
  bool agrees = true;
  /// Such as "same bits".
  std::string text;
};

/// Compares what a launch left in each of `capture.memories`. Floating-point numbers agree if they differ by
/// at most `tolerance` times the largest in their buffer, and all else only if it has the same bits.
Comparison compareResults(const image::Capture& capture, const std::vector<std::string_view>& expected,
                          const std::vector<std::string>& actual, double tolerance);

} // namespace weft::tool
