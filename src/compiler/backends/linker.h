// Linking, by LLD in this process. Nothing on disk is read or written.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace weft::compiler {

/// Returns the shared object that LLD makes from the contents of some files. As a side effect, LLD resets all
/// of LLVM's `cl::opt`s.
llvm::Expected<std::string> runLinker(const char* emulation, llvm::ArrayRef<std::string> inputs,
                                      llvm::ArrayRef<const char*> options);

} // namespace weft::compiler
