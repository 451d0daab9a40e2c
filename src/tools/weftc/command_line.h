#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace weft {

/// Runs `weftc` as an offline compiler. Returns the exit status.
int runCommandLine(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace weft
