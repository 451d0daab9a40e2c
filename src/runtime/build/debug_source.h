// Keeps the source of a program that is built with `-g` in the cache, where perf and gdb find it.
#pragma once

#include "image/protocol.h"

namespace weft {

/// For `Request::sourceFolder`. Empty if there is no cache.
std::string sourceFolderFor(const image::Request& request);
/// Writes the source and the headers there.
void keepSourceForDebuggers(const image::Request& request);

} // namespace weft
