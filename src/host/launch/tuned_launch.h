#pragma once

#include "host/launch/launch.h"
#include "host/tuning/variants.h"

namespace weft::host {

/// As `makeLaunch`, for a selection with a contest. The code is chosen when the launch starts. In a race, or
/// if the launch may be long, it is chosen again for each box.
std::unique_ptr<Job> makeTunedLaunch(Counted& owner, const Selection& selection, KernelProbe* probe,
                                     CostEstimate& cost, const Kernel& kernel, const NdRange& range,
                                     uint32_t threads);

} // namespace weft::host
