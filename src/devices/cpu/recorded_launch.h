#pragma once

#include "devices/cpu/launch.h"
#include "devices/cpu/variants.h"

namespace weft::cpu {

/// A launch for a command buffer, with the present arguments of `kernel`, whose program holds `variants` and
/// `cost`. While it is brief it joins a `Batch`; otherwise each replay makes a job as an enqueue does.
Ref<Step> makeRecordedLaunch(Variants& variants, const CostEstimate& cost, const Kernel& kernel,
                             const NdRange& range, const Device& device);

} // namespace weft::cpu
