#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler::rtl {

/// Turns each run-time index into a choice among constant ones, for the private arrays that are better in
/// registers: small ones, those that are mostly used with constant indices, and those marked `register`.
void indexByChoice(llvm::Function& kernel);

} // namespace weft::compiler::rtl
