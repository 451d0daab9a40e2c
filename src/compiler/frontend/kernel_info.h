// What the API reports about kernels, and where their arguments go.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Describes each kernel that a `spir64` module defines. Arguments are laid out in order, each with the size
/// and alignment that it has in OpenCL C.
llvm::Expected<std::vector<image::KernelInfo>> describeKernels(const llvm::Module& module);

} // namespace weft::compiler
