// cl_ext_buffer_device_address, which Debian 12's headers lack.
#pragma once

#include "support/opencl_fixture.h"

namespace weft::test {

constexpr cl_mem_info deviceAddressQuery = 0x5001;
constexpr cl_kernel_exec_info deviceAddressesInfo = 0x5002;

inline Owned<cl_mem> addressedBuffer(cl_context context, std::vector<int> values) {
  const std::array<cl_mem_properties, 3> properties{0x5000, CL_TRUE, 0};
  return create(clCreateBufferWithProperties, context, properties.data(), CL_MEM_COPY_HOST_PTR,
                values.size() * sizeof(int), values.data());
}

inline cl_int setDeviceAddress(cl_platform_id platform, cl_kernel kernel, cl_uint index, cl_ulong address) {
  void* function = clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgDevicePointerEXT");
  return reinterpret_cast<cl_int (*)(cl_kernel, cl_uint, cl_ulong)>(function)(kernel, index, address);
}

} // namespace weft::test
