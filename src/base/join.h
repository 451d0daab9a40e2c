#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace weft {

/// The text that `textOf` gives for each of `items`, with `separator` between them.
template <class Range, class Projection>
std::string join(const Range& items, std::string_view separator, Projection textOf) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator) += std::invoke(textOf, item);
  return text;
}

} // namespace weft
