#pragma once

#include <string>

namespace weft::host {

/// The function for an import with `abi::systemImportPrefix`; null for any other, or if there is none.
void* findSystemImport(const std::string& name);

} // namespace weft::host
