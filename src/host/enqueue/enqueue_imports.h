#pragma once

#include <string_view>

namespace weft::host {

constexpr std::string_view enqueueImportPrefix = "enqueue_";

/// The other side of builtins/library/enqueue.cl. Null for any other name.
void* findEnqueueImport(std::string_view name);

} // namespace weft::host
