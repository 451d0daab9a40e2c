#pragma once

#include "compiler/backends/machine_statistics.h"

namespace weft::compiler {

/// Fills in the `registers` of each kernel from what AMD's back end says of it in its assembly.
void readRegisterUse(llvm::StringRef assembly, MachineStatistics& statistics);

} // namespace weft::compiler
