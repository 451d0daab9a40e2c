#pragma once

#include "devices/gpu/common/stream.h"
#include "devices/gpu/common/variants.h"

namespace weft::gpu {

/// A job that runs one of `variants`, which `owner` keeps alive, with the present arguments of `kernel`.
std::unique_ptr<Job> makeLaunch(DeviceProgram& owner, Variants& variants, const Kernel& kernel,
                                const NdRange& range);

} // namespace weft::gpu
