#pragma once

#include <cstdio>
#include <string>

namespace weft {

/// A stream that fails, rather than use the application's file, once the application has closed its
/// descriptor. Null, with `errno` set, if it cannot be opened.
std::FILE* openStream(const std::string& path, bool writes);

} // namespace weft
