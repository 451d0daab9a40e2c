#pragma once

#include "image/image.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Target/TargetMachine.h>

#include <string>

namespace weft::compiler {

/// Turns ELF objects into `code.library`, for `dlopen`. On x86-64 it names the system libraries that hold the
/// functions that the back end has called. On AArch64 those join `code.imports`, since Android names its
/// libraries differently. As a side effect, LLD resets all of LLVM's `cl::opt`s.
llvm::Error linkSharedObject(llvm::ArrayRef<std::string> objects, llvm::TargetMachine& machine,
                             bool keepDebugInfo, image::NativeCode& code);

} // namespace weft::compiler
