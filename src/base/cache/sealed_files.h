// Files of the disk cache that carry a checksum of their name and contents.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// Empty if the file is absent or damaged, or if somebody else could have written it.
std::optional<std::string> readSealed(const std::string& folder, const std::string& name);

/// The file appears whole or not at all.
void writeSealed(const std::string& folder, const std::string& name, std::string_view contents);

} // namespace weft
