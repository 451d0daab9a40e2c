#pragma once

#include <cstdint>

namespace weft::fpga {

/// What a simulated design meets outside itself. Times are in cycles.
struct Conditions {
  /// From WEFT_SIMULATOR. Throws an `Error` that says what is wrong with that.
  static Conditions fromEnvironment();

  /// From the start of a burst in its bank to its first word, or to its response.
  uint32_t latency = 30;
  /// The share of cycles in which a word can pass, in either direction. Zero lets one pass each way in all.
  uint32_t percent = 100;
  uint32_t banks = 8;
  uint32_t rowBytes = 8192;
  /// For a burst in another row than its bank's last.
  uint32_t miss = 10;
  /// If not zero, every port stalls at random, latencies vary, and registers start with random contents.
  uint32_t seed = 0;
};

} // namespace weft::fpga
