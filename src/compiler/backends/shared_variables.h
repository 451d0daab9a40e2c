// Program-scope variables, which a kernel's variants must share with the program's general code.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// The size of the program's variables in the global address space.
uint64_t variableBytes(const llvm::Module& module);

/// If the program has a writable variable, lists the addresses of all its variables in `abi::variableTable`.
/// Constants are among them, since their addresses may be stored and compared.
/// Requires: the module is as an image holds it, so that every build from one image makes the same list.
void listVariables(llvm::Module& module);

/// Exports the table, and sets `code.variableCount`. In a variant the variables go, and code takes their
/// addresses from the table, which the loader fills.
/// Requires: optimisation is over, so that it has treated variants and general code alike.
void exportVariables(llvm::Module& module, image::NativeCode& code);

} // namespace weft::compiler
