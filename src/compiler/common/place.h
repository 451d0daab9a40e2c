#pragma once

#include <compare>
#include <string>

namespace weft::compiler {

/// In the user's source. The line is zero if it is not known.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Place&) const = default;
};

} // namespace weft::compiler
