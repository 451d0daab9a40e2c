#pragma once

#include "devices/gpu/common/gpu.h"

namespace weft::gpu {

/// As `Device::joinSteps`. The steps become a graph of the driver's, which is launched with one call.
Ref<RecordedCommand> makeGraph(Gpu& gpu, std::span<const Ref<RecordedCommand>> steps);

} // namespace weft::gpu
