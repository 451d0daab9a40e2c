#pragma once

#include "image/protocol.h"

namespace weft {

/// If `request` has the option `-g`, copies its source and embedded headers to a folder of the cache, and
/// adds the option that sends debuggers there. They read source only from files.
void keepSourceForDebuggers(image::Request& request);

} // namespace weft
