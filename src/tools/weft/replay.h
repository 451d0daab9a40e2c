#pragma once

#include <span>
#include <string>

namespace weft::tool {

/// `weft replay`. Returns the exit status.
int replay(std::span<const std::string> arguments);

} // namespace weft::tool
