// The hash behind checksums and cache keys. It detects accidents, not forgery.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace weft {

struct Hash {
  uint64_t low = 0;
  uint64_t high = 0;

  /// 32 lower-case digits.
  std::string hex() const;
  std::array<uint8_t, 16> bytes() const { return std::bit_cast<std::array<uint8_t, 16>>(*this); }

  bool operator==(const Hash&) const = default;
};

/// XXH3, 128 bits.
Hash hashOf(std::string_view bytes);

/// Hashes a list, so that moving bytes from one part to the next changes the result.
Hash hashOfParts(std::initializer_list<std::string_view> parts);

} // namespace weft
