#pragma once

#include <string>

namespace weft::host {

/// The address for an entry of `abi::importTable`. Throws an `Error` with the cause if there is none.
void* resolveImport(const std::string& name);

template <class Function>
void* asImport(Function* function) {
  return reinterpret_cast<void*>(function);
}

using ImportResolver = void* (*)(const std::string&);

} // namespace weft::host
