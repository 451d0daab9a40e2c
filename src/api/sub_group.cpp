// Queries about a kernel's sub-groups.
#include "api/kernel.h"
#include "base/arithmetic.h"

#include <numeric>

namespace weft {
namespace {

size_t itemsIn(const void* localSize, size_t bytes) {
  size_t dimensions = bytes / sizeof(size_t);
  require(localSize && bytes % sizeof(size_t) == 0 && dimensions >= 1 && dimensions <= 3, CL_INVALID_VALUE);
  const auto* sizes = static_cast<const size_t*>(localSize);
  return std::accumulate(sizes, sizes + dimensions, size_t{1}, std::multiplies());
}

/// Zeros if no work-group of the kernel has `count` sub-groups.
std::vector<size_t> localSizeFor(size_t count, const Kernel& kernel, const image::KernelCode& code,
                                 size_t dimensions) {
  const auto& required = kernel.info().requiredLocalSize;
  std::vector<size_t> sizes(required.begin(), required.end());
  if (required[0] == 0) sizes = {std::min<size_t>(count * code.subGroupSize, code.maxWorkGroupSize), 1, 1};
  sizes.resize(dimensions);
  if (divideUp(itemsIn(sizes.data(), dimensions * sizeof(size_t)), code.subGroupSize) != count)
    sizes.assign(dimensions, 0);
  return sizes;
}

} // namespace
} // namespace weft

using namespace weft;

cl_int CL_API_CALL clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device,
                                           cl_kernel_sub_group_info name, size_t inputSize, const void* input,
                                           size_t size, void* value, size_t* sizeOut) {
  return guard([&] {
    auto& kernel = checked<Kernel>(handle);
    const image::KernelCode& code = kernel.on(checkedDeviceOf(kernel, device)).code();
    InfoWriter out(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      return out.write<size_t>(std::min<size_t>(itemsIn(input, inputSize), code.subGroupSize));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return out.write<size_t>(divideUp(itemsIn(input, inputSize), code.subGroupSize));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return out.write<size_t>(divideUp(code.maxWorkGroupSize, code.subGroupSize));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return out.write<size_t>(kernel.info().requiredSubGroupSize);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return out.write<size_t>(0);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      require(input && inputSize == sizeof(size_t), CL_INVALID_VALUE);
      size_t dimensions = value || size ? std::clamp<size_t>(size / sizeof(size_t), 1, 3) : 3;
      return out.writeArray<size_t>(
          localSizeFor(*static_cast<const size_t*>(input), kernel, code, dimensions));
    }
    default: throw Error(CL_INVALID_VALUE);
    }
  });
}
