#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Clang assigns to part of a vector by loading all of it and storing all of it back, which undoes what
/// another work-item wrote to the rest meanwhile. This makes such a store write the assigned components
/// alone, unless the vector is private. Requires: no optimisation has parted the load from the store.
void narrowComponentStores(llvm::Module& module);

} // namespace weft::compiler
