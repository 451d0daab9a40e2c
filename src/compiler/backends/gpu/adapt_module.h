// Brings a module from SPIR's conventions to those of a GPU's back end.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Both back ends number global and local memory as SPIR does, and generic memory 0. Private pointers are
/// generic until the back end finds out better, and constant memory is global. Fails if there are channels.
llvm::Error renumberAddressSpaces(Lowering& lowering);

/// Also keeps the library's rare paths out of line.
void setGpuAttributes(llvm::Function& function, Lowering& lowering);

/// AMD's variables must lie in an address space of their own. So must the copies that inlining makes of
/// arguments.
void moveVariablesToStackSpace(llvm::Function& function, Lowering& lowering);

/// The user's own names might not be valid in assembly, or might be an entry point's.
llvm::Error renameVariables(Lowering& lowering);

} // namespace weft::compiler
