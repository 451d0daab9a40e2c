#pragma once

#include "runtime/device.h"

namespace weft::cpu {

/// Loads the image's code for this CPU, or has the compiler make some from its bitcode. Variants of a kernel
/// are built when a launch first calls for them.
Ref<DeviceProgram> loadProgram(const image::Image& image, const std::string& binary);

} // namespace weft::cpu
