#pragma once

#include "runtime/objects/device.h"

namespace weft::fpga {

/// A new emulated FPGA, which lives as long as the process.
/// Either kind simulates an image that has a model. A simulator builds one from source too.
Device& makeDevice(size_t number, bool isSimulator);

} // namespace weft::fpga
