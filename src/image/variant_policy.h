// Which variants a CPU kernel gets, and when. The runtime follows this, and reports quote it.
#pragma once

#include "image/image.h"

namespace weft::image {

/// A kernel is hot once it has run, or is sure to run, for this much CPU time, which is about what a build
/// takes.
constexpr uint64_t hotMilliseconds = 20;
/// A program's build includes the variant for distinct buffers of kernels that gain from it, up to this size.
constexpr uint32_t largestEagerVariant = 2000;

/// Narrow groups matter in a launch of this many work-items.
constexpr uint64_t largeLaunchItems = 16384;

enum class VariantTiming : uint8_t { Never, WhenHot, FromFirstLaunch };

struct VariantPolicy {
  /// A large launch of narrow groups waits for its size, whatever this says.
  VariantTiming localSize;
  VariantTiming distinctBuffers;
  VariantTiming streamsOutput;
};

/// Whether the image has that variant from the start.
inline bool hasEagerVariant(const KernelCode& code) {
  return code.tuning.gainsFromDistinctBuffers && code.tuning.instructionCount != 0 &&
         code.tuning.instructionCount <= largestEagerVariant;
}

/// Whether the kernel gets variants on all the facts of its launches once it is hot. The last three terms are
/// for images that do not count their instructions.
inline bool isTunable(const KernelCode& code) {
  const TuningCode& tuning = code.tuning;
  return !code.hasRelaxedMaths && !code.cpu.isDeferred &&
         (tuning.instructionCount || tuning.gainsFromLocalSize || tuning.gainsFromDistinctBuffers ||
          code.cpu.streamedBytes);
}

inline VariantPolicy policyFor(const KernelCode& code) {
  using enum VariantTiming;
  // A variant of relaxed maths may round otherwise, so it has to run from the first launch or never.
  if (code.hasRelaxedMaths)
    return {Never, code.tuning.gainsFromDistinctBuffers ? FromFirstLaunch : Never, Never};
  return {code.tuning.gainsFromLocalSize ? WhenHot : Never,
          hasEagerVariant(code)                  ? FromFirstLaunch
          : code.tuning.gainsFromDistinctBuffers ? WhenHot
                                                 : Never,
          code.cpu.streamedBytes ? WhenHot : Never};
}

} // namespace weft::image
