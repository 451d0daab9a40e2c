#include "runtime/objects/launch_rules.h"

namespace weft {

NdRange checkedRange(cl_uint dimensions, const size_t* offsets, const size_t* sizes) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  NdRange range;
  range.dimensions = dimensions;
  uint64_t items = 1;
  for (cl_uint i = 0; i < dimensions; ++i) {
    range.globalSize[i] = sizes ? sizes[i] : 0;
    range.offset[i] = offsets ? offsets[i] : 0;
    require(!__builtin_mul_overflow(items, range.globalSize[i], &items), CL_INVALID_GLOBAL_WORK_SIZE);
    require(range.offset[i] <= SIZE_MAX - range.globalSize[i], CL_INVALID_GLOBAL_OFFSET);
  }
  return range;
}

void settleLocalSize(NdRange& range, const size_t* localSize, const Kernel& kernel, const Device& device) {
  DeviceKernel& target = kernel.on(device);
  const auto& required = kernel.info().requiredLocalSize;
  if (localSize) {
    std::copy_n(localSize, range.dimensions, range.localSize.begin());
    require(required[0] == 0 || std::ranges::equal(required, range.localSize), CL_INVALID_WORK_GROUP_SIZE);
  } else if (required[0] != 0) {
    std::ranges::copy(required, range.localSize.begin());
  } else {
    range.localSize = target.chooseLocalSize(device, kernel, range);
  }
  for (size_t i = 0; i < 3; ++i)
    require(range.localSize[i] <= device.limits().maxItemSizes[i], CL_INVALID_WORK_ITEM_SIZE);
  uint64_t items = itemCount(range.localSize);
  require(items != 0 && items <= target.code().maxWorkGroupSize, CL_INVALID_WORK_GROUP_SIZE);
  require(kernel.info().allowsNonUniformGroups || range.isUniform(), CL_INVALID_WORK_GROUP_SIZE);
}

void checkLocalMemory(const Kernel& kernel, const Device& device) {
  cl_ulong bytes = kernel.localBytes(device);
  cl_ulong most = device.limits().localMemoryBytes;
  if (bytes <= most) return;
  const char* variable = device.capabilities().localMemoryVariable;
  throw Error(CL_OUT_OF_RESOURCES, "kernel '" + kernel.info().name + "' has " + std::to_string(bytes) +
                                       " bytes of local memory, which exceeds the device's " +
                                       std::to_string(most) +
                                       (variable ? std::string(" (") + variable + ')' : ""));
}

} // namespace weft
