// Each returns the exit status, or throws an exception that says what is wrong with the command.
#pragma once

#include <span>
#include <string>

namespace weft::tool {

int profile(std::span<const std::string> arguments);
int compare(std::span<const std::string> arguments);
int replay(std::span<const std::string> arguments);

} // namespace weft::tool
