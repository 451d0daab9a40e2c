#pragma once

#include "host/launch/launch.h"
#include "host/tuning/variants.h"

namespace weft::host {

/// A launch for a command buffer, with the present arguments of `kernel`, whose program holds `variants` and
/// `cost`. While it is brief it joins a `Batch`; otherwise each replay makes a job as an enqueue does.
Ref<RecordedCommand> makeRecordedLaunch(Variants& variants, const CostEstimate& cost, const Kernel& kernel,
                                        const NdRange& range, const Device& device);

} // namespace weft::host
