#pragma once

#include "host/launch/launch.h"

namespace weft::host {

/// A job that cuts the launch into a few boxes, and gives each to the next of `codes`. `owner` keeps those
/// alive.
std::unique_ptr<Job> makeMixedLaunch(Counted& owner, std::vector<const LoadedKernel*> codes,
                                     const Kernel& kernel, const NdRange& range);

} // namespace weft::host
