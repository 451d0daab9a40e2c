#pragma once

namespace weft {

/// Serves the protocol of `image/protocol.h` on standard input until it closes. Returns the exit status.
int runWorker();

} // namespace weft
