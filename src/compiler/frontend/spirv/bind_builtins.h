#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Makes each call of a built-in function use the name and type that the library has. SPIR-V has no signed
/// integers, no enumerations and no qualifiers, so translators only guess at Clang's mangled names.
llvm::Error bindBuiltins(llvm::Module& module);

} // namespace weft::compiler
