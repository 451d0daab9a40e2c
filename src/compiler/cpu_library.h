// Makes a CPU's shared objects, with a program's kernels spread over threads.
#pragma once

#include "compiler/lower.h"

namespace weft::compiler {

struct WantedLibrary {
  llvm::ArrayRef<image::KernelInfo> kernels;
  image::Variant variant;
  /// A second library then holds the kernels for which `image::hasEagerVariant` holds, if there are any.
  bool mayAddDistinct;
  /// As in `image::Request`.
  uint64_t allowance;
};

/// Requires: `completeFor` has run.
llvm::Expected<std::vector<image::NativeCode>> makeCpuLibraries(llvm::Module& module, const Target& target,
                                                                const WantedLibrary& wanted,
                                                                const LowerSettings& settings,
                                                                Decisions& decisions);

} // namespace weft::compiler
