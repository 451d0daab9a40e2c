#pragma once

#include <llvm/IR/Value.h>

#include <string>

namespace weft::compiler {

/// Clang puts a kernel's body in a second function, for calls from other kernels, with this before its name.
constexpr llvm::StringLiteral kernelBodyPrefix = "__clang_ocl_kern_imp_";

/// What the user calls a function, a variable or an argument, for messages and reports. A pass that renames
/// one may append a dot and a number, or put a word and a dot before the name of a variable that is not
/// private.
std::string sourceNameOf(const llvm::Value& value);

} // namespace weft::compiler
