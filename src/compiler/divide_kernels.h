// Deals a CPU program's kernels into parts, which threads build one by one.
#pragma once

#include "image/image.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

struct Division {
  struct Part {
    std::vector<image::KernelInfo> kernels;
    bool isDeferred = false;
  };
  /// At least one, with the largest first.
  std::vector<Part> parts;
  /// By kernel, as in `image::CpuCode`.
  llvm::StringMap<uint64_t> efforts;
};

/// The number of threads plays no part, so every machine makes the same image. `allowance` is as in
/// `image::Request`.
Division divideKernels(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels, bool needsOnePart,
                       uint64_t allowance);

} // namespace weft::compiler
