// What OpenCL requires of a launch, whether the host or a kernel enqueues it. Each function throws the code
// of clEnqueueNDRangeKernel.
#pragma once

#include "runtime/objects/kernel.h"

namespace weft {

/// Leaves the local size open. Without `sizes` the range is empty.
NdRange checkedRange(cl_uint dimensions, const size_t* offsets, const size_t* sizes);
/// Gives a range that is not empty `localSize` or, if that is null, the one that suits the kernel.
void settleLocalSize(NdRange& range, const size_t* localSize, const Kernel& kernel, const Device& device);
void checkLocalMemory(const Kernel& kernel, const Device& device);

inline bool hasAllArguments(const Kernel& kernel) {
  return std::ranges::all_of(kernel.arguments(), &Kernel::Argument::isSet);
}

} // namespace weft
