#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace weft {

/// `weftc --profile-report FOLDER [FILE...]`, with which `weft profile` ends. It prints the summary on
/// standard error, and writes the whole profile to each file in the format of its extension.
int reportProfile(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace weft
