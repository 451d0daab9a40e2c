#pragma once

#include "api/entry.h"
#include "runtime/objects/kernel.h"

namespace weft {

/// The device that a query about `kernel` names. It may be left out if there is only one.
inline Device& checkedDeviceOf(const Kernel& kernel, cl_device_id handle) {
  const std::vector<Device*>& devices = kernel.program().devices();
  Device* device = !handle && devices.size() == 1 ? devices[0] : &checked<Device>(handle);
  require(std::ranges::count(devices, device) != 0, CL_INVALID_DEVICE);
  return *device;
}

/// The bodies of clSetKernelArg, clSetKernelArgSVMPointer and clSetKernelExecInfo.
void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value);
void setSvmArgument(Kernel& kernel, cl_uint index, const void* address);
void setExecInfo(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value);

/// The names of those that the application may create.
std::vector<std::string> kernelNames(Program& program);

} // namespace weft
