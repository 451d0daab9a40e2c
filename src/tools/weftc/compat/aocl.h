#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace weft {

/// Runs with the command line of `aocl` from Intel's FPGA SDK. Returns the exit status.
int runAocl(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace weft
