#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace weft {

/// Runs the compiler with the command line of Intel's offline compiler, `ioc64`. Returns the exit status.
int runIoc(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace weft
