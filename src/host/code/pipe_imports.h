#pragma once

#include <string_view>

namespace weft::host {

/// The function that `builtins/library/pipe.cl` imports under `name`; null for any other name.
void* findPipeImport(std::string_view name);

} // namespace weft::host
