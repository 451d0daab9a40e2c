#pragma once

#include "base/os/process.h"

namespace weft::host {

enum class TuningMode : uint8_t {
  Race,
  /// Variants keep the cost model's schedule.
  Off,
  /// Nothing is built. The image's own variants take turns on the boxes of every launch, to show that they
  /// agree.
  Mix,
};

/// From WEFT_TUNE.
inline TuningMode tuningMode() {
  static const TuningMode mode = [] {
    std::string value = environmentVariable("WEFT_TUNE");
    return value == "0" || value == "off" ? TuningMode::Off
           : value == "mix"               ? TuningMode::Mix
                                          : TuningMode::Race;
  }();
  return mode;
}

} // namespace weft::host
