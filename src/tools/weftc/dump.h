#pragma once

#include "image/protocol.h"

namespace weft {

/// Writes a request's source, log, IR, assembly and reports to `request.dumpDirectory`. What cannot be
/// written becomes a warning in the response's log.
void dump(const image::Request& request, image::Response& response);

} // namespace weft
