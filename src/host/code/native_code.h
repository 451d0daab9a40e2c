// Finds the native code in an image that this CPU runs, or has it built.
#pragma once

#include "runtime/build/specialise.h"

namespace weft::host {

/// The image's own code, or else code built from its bitcode. `binary` is the serialised image. Throws an
/// `Error` with the cause.
image::NativeCode obtainNativeCode(const image::Image& image, const std::string& binary,
                                   const CodeWanted& wanted, Urgency urgency = Urgency::Awaited);
/// The same for the code that all kernels start with, which is checked if WEFT_CHECK asks for that.
image::NativeCode obtainGeneralCode(const image::Image& image, const std::string& binary);

} // namespace weft::host
