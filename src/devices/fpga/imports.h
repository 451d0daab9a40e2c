#pragma once

#include <string>

namespace weft::fpga {

/// As `host::resolveImport`, with the functions that only fibres may call.
void* resolveImport(const std::string& name);

} // namespace weft::fpga
