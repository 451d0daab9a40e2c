#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Turns OpenCL's opaque types (images, samplers, pipes, events, reserve ids) into pointers to global memory.
/// A declared function with `primitive::reinterpret` in its name converts between the two, and is folded
/// away.
void lowerOpaqueTypes(llvm::Module& module);

} // namespace weft::compiler
