#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Lists the schedules that differ from the kernel's in one choice and might be faster, for the runtime to
/// race.
void proposeSchedules(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
