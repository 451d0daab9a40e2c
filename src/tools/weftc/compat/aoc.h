#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace weft {

/// Runs with the command line of `aoc` from Intel's FPGA SDK. Returns the exit status.
int runAoc(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace weft
