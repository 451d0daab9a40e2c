#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Target/TargetMachine.h>

#include <string>

namespace weft::compiler {

/// Turns ELF objects into a library for `dlopen`, which names the system libraries that hold the functions
/// that the back end has called. As a side effect, LLD resets all of LLVM's `cl::opt`s.
llvm::Expected<std::string> linkSharedObject(llvm::ArrayRef<std::string> objects,
                                             llvm::TargetMachine& machine, bool keepDebugInfo);

} // namespace weft::compiler
