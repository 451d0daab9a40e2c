// Finds the native code in an image that suits a device, or has it built.
#pragma once

#include "runtime/build/compiler.h"

#include <functional>

namespace weft {

struct CodeWanted {
  image::Variant variant;
  /// Empty for all kernels.
  std::string kernel;
  /// The compiler's name for the device; empty for this CPU.
  std::string target;
};

/// How well some code suits the device. Zero if it does not run there.
using CodeRank = std::function<uint64_t(const image::NativeCode&)>;

/// Of the code that has the kernels and the variant, that of the highest rank, and then the first. Null if
/// none suits.
const image::NativeCode* findCode(const image::Image& image, const CodeWanted& wanted, const CodeRank& rank);

struct Specialised {
  /// With the new code alone, or with none if the build has failed.
  image::Image image;
  std::string log;
};

/// Builds from the bitcode of `binary`, which is a serialised executable.
Specialised specialise(const std::string& binary, const CodeWanted& wanted,
                       Urgency urgency = Urgency::Awaited);

} // namespace weft
