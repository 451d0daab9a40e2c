// The functions that the back end calls to convert `half`. Only the libgcc of GCC 12 and later has them.
#pragma once

#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

bool isHalfRoutine(llvm::StringRef name);

/// An object file that has them all, hidden.
llvm::Expected<std::string> makeHalfRoutines(llvm::TargetMachine& machine);

} // namespace weft::compiler
