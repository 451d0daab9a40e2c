#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

/// A module flag. It says that an access which is aligned less than its LLVM type may be meant so.
/// Without it, Clang has only found that it cannot prove the alignment.
constexpr llvm::StringLiteral looseTypesFlag = "weft.loose-types";

} // namespace weft::compiler
