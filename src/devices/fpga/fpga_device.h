#pragma once

#include "runtime/objects/device.h"

namespace weft::fpga {

/// A new emulated FPGA, which lives as long as the process.
Device& makeDevice();

} // namespace weft::fpga
