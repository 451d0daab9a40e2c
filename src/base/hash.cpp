#include "base/hash.h"

#include <cinttypes>
#include <cstdio>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft {

std::string Hash::hex() const {
  char digits[33];
  std::snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, high, low);
  return digits;
}

Hash hashOf(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Hash hashOfParts(std::initializer_list<std::string_view> parts) {
  std::vector<Hash> hashes;
  hashes.reserve(parts.size());
  for (std::string_view part : parts) hashes.push_back(hashOf(part));
  return hashOf({reinterpret_cast<const char*>(hashes.data()), hashes.size() * sizeof(Hash)});
}

} // namespace weft
