#pragma once

#include "image/profile.h"

namespace weft::tool {

/// Fills in the limits that the profile in `folder` needs, if any, by running kernels on the CPU device of
/// the library `runtime`. That takes about a tenth of a second. Failures throw `std::runtime_error`.
void measureLimits(const std::string& runtime, const std::string& folder, image::profile::Run& run);

} // namespace weft::tool
