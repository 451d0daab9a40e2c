// How compiled code hands printf's arguments to the device. Stored images depend on this layout.
#pragma once

#include <cstdint>

namespace weft::abi {

/// Code calls the import `int printf(const char* format, const PrintfArgument* arguments, uint32_t count,
/// const uint64_t* words)`. Each element of each argument takes one word.
struct PrintfArgument {
  /// A word holds an integer extended with zeros, a `double` or an address. Any other value takes none.
  enum class Kind : uint8_t { Integer, Float, Pointer, Other };

  Kind kind;
  /// The size of an element before it was widened.
  uint8_t bits;
  uint8_t count;
};

} // namespace weft::abi
