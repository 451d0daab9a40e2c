#pragma once

#include "compiler/backends/rtl/build/hardware.h"

namespace weft::compiler::rtl {

/// All but the loop's place, and how it stands to others.
LoopTiming timingOf(const Pipeline& pipeline, const Operators& operators,
                    const std::vector<image::Channel>& channels);

} // namespace weft::compiler::rtl
