// Which variants a CPU kernel gets, and when. The runtime follows this, and reports quote it.
#pragma once

#include "image/image.h"

namespace weft::image {

/// A kernel is hot once it has run for this much CPU time, which is about what a build takes.
constexpr uint64_t hotMilliseconds = 20;
/// Narrow groups matter in a launch of this many work-items.
constexpr uint64_t largeLaunchItems = 16384;

enum class VariantTiming : uint8_t { Never, WhenHot, FromFirstLaunch };

struct VariantPolicy {
  /// A large launch of narrow groups waits for its size, whatever this says.
  VariantTiming localSize;
  VariantTiming distinctBuffers;
  VariantTiming streamsOutput;
};

inline VariantPolicy policyFor(const KernelCode& code) {
  using enum VariantTiming;
  // A variant of relaxed maths may round otherwise, so it has to run from the first launch or never.
  if (code.hasRelaxedMaths)
    return {Never, code.cpu.gainsFromDistinctBuffers ? FromFirstLaunch : Never, Never};
  return {code.cpu.gainsFromLocalSize ? WhenHot : Never, code.cpu.gainsFromDistinctBuffers ? WhenHot : Never,
          code.cpu.streamedBytes ? WhenHot : Never};
}

} // namespace weft::image
