// Takes apart the small texts of /proc, /sys and the environment.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>

namespace weft {

/// The number at the start of `text`; zero if there is none.
inline uint64_t leadingNumber(std::string_view text, int base = 10) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

/// Removes the result and the separator from `text`.
inline std::string_view takeUntil(std::string_view& text, char separator) {
  std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// The value in the first of `lines` that has the form `name: value`.
inline std::string fieldOf(std::string_view lines, std::string_view name, std::string_view fallback = {}) {
  while (!lines.empty()) {
    std::string_view line = takeUntil(lines, '\n');
    if (!takeUntil(line, ':').starts_with(name)) continue;
    size_t first = line.find_first_not_of(" \t");
    if (first != std::string_view::npos)
      return std::string(line.substr(first, line.find_last_not_of(' ') + 1 - first));
  }
  return std::string(fallback);
}

/// Empty unless all of `text` is a decimal number that fits.
template <class T>
std::optional<T> wholeNumber(std::string_view text) {
  T number{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

} // namespace weft
