#pragma once

#include "devices/gpu/common/driver.h"

namespace weft::hip {

/// Null, with the cause on standard error, if HIP 6 or 7 is missing or does not start.
const gpu::Driver* loadDriver();

} // namespace weft::hip
