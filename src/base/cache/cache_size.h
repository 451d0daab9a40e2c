// Keeps the disk cache within its limit.
#pragma once

#include <cstdint>

namespace weft {

/// Counts a file of `bytes` that was just put in the cache. If that makes the cache too large, deletes what
/// has gone unused for longest. Only names that Weft makes are counted or deleted.
void noteCacheGrowth(uint64_t bytes);

} // namespace weft
