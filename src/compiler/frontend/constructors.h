// The constructors of C++'s program-scope objects.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>

#include <optional>

namespace weft::compiler {

/// Clang makes a kernel of each source's constructors. This makes those ordinary functions, which the
/// application does not see.
void hideConstructors(llvm::Module& module);

/// Replaces the module's list of constructors, if it has one, by `abi::constructorKernel`, which calls them
/// in order.
std::optional<image::KernelInfo> makeConstructorKernel(llvm::Module& module);

} // namespace weft::compiler
