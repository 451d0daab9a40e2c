#pragma once

#include "compiler/report/report.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Pass.h>

namespace weft::compiler {

/// By symbol.
using MachineStatistics = llvm::StringMap<MachineCodeReport>;

/// A pass for the end of the back end, which counts instructions and spills.
llvm::Pass* createStatisticsPass(MachineStatistics& statistics);

/// Fills in the sizes of the functions of an object file.
void measureFunctions(llvm::StringRef object, MachineStatistics& statistics);

} // namespace weft::compiler
