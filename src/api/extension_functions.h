// The entry points that applications find by name.
#pragma once

#include <span>
#include <string_view>

namespace weft {

struct ExtensionFunction {
  std::string_view name;
  void* address;
};

#define WEFT_EXTENSION_FUNCTION(function)                                                                    \
  ExtensionFunction { #function, reinterpret_cast<void*>(&(function)) }

std::span<const ExtensionFunction> unifiedMemoryFunctions();
namespace khr {
std::span<const ExtensionFunction> commandBufferFunctions();
}

} // namespace weft
