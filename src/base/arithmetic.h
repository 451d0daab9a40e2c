#pragma once

#include <algorithm>
#include <cstdint>

namespace weft {

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}
constexpr uint64_t roundUp(uint64_t value, uint64_t step) { return divideUp(value, step) * step; }

/// The largest multiple of `step` up to `limit` that divides `number`; zero if there is none.
constexpr uint64_t largestDivisor(uint64_t number, uint64_t limit, uint64_t step) {
  if (number % step != 0) return 0;
  uint64_t candidate = std::min(limit, number) / step * step;
  while (candidate != 0 && number % candidate != 0) candidate -= step;
  return candidate;
}

} // namespace weft
