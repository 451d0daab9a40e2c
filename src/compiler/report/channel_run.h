#pragma once

#include "compiler/report/report.h"

#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Adds a note to each use of a channel, with what a run left in the file of WEFT_CHANNEL_STATS.
llvm::Error addChannelRun(llvm::MutableArrayRef<KernelReport> kernels, llvm::StringRef statistics);

} // namespace weft::compiler
