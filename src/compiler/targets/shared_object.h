// Linking, by LLD in this process. Nothing on disk is read or written.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace weft::compiler {

/// Turns an ELF object into a library for `dlopen`, which names the system libraries that hold the functions
/// that the back end has called. As a side effect, LLD resets all of LLVM's `cl::opt`s.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef object, bool keepDebugInfo);

} // namespace weft::compiler
