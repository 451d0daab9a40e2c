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

/// This bit of the count makes the text that of a failed assertion, which ends the process.
constexpr uint32_t isAssertion = 1U << 31;

/// On a GPU, `Launch::host` points to two 32-bit numbers, the bytes used and the bytes of room, and records
/// follow. Each has 32-bit numbers for its size and its count of arguments; then the descriptions, padded to
/// eight bytes; the words; the format; and each string. A string's description has no bits, and its word is
/// an offset in the record. A record that does not fit is not written, and the used bytes then pass the room.
constexpr uint32_t printfBufferBytes = 1 << 20;

} // namespace weft::abi
