#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

/// Metadata on a private variable that the compiler has added, and about which users can do nothing.
constexpr llvm::StringLiteral internalVariableTag = "weft.internal";

} // namespace weft::compiler
