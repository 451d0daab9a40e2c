#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace weft {

/// In the user's source. The line is zero if it is not known.
struct Place {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const Place&) const = default;
};

/// The whole line that a place is on.
inline Place lineOf(const Place& place) { return {place.file, place.line}; }

} // namespace weft
