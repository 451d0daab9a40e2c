#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Lists the schedules next to the kernel's own that the runtime may race, if it has asked.
void proposeGpuSchedules(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
