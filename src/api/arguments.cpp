// Giving a kernel its arguments.
#include "api/extensions.h"
#include "api/kernel.h"
#include "api/memory.h"
#include "runtime/build/compiler.h"
#include "runtime/objects/sampler.h"

namespace weft {
namespace {

using image::AccessQualifier;
using image::ArgumentKind;

/// CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT.
constexpr cl_kernel_exec_info deviceAddressesInfo = 0x5002;

bool allows(const ImageObject& object, AccessQualifier access) {
  bool isReadable = !(object.flags() & CL_MEM_WRITE_ONLY);
  bool isWritable = !(object.flags() & CL_MEM_READ_ONLY) && object.format().encoding != abi::SrgbChannel;
  return (isReadable || access == AccessQualifier::WriteOnly) &&
         (isWritable || access == AccessQualifier::ReadOnly);
}

bool checkedBool(size_t size, const void* value) {
  require(size == sizeof(cl_bool) && value, CL_INVALID_VALUE);
  return *static_cast<const cl_bool*>(value);
}

template <class T>
std::span<const T> checkedArray(size_t size, const void* value) {
  require(size % sizeof(T) == 0 && (value || size == 0), CL_INVALID_VALUE);
  return {static_cast<const T*>(value), size / sizeof(T)};
}

AddressHull checkedAddressList(size_t size, const void* value) {
  AddressHull hull;
  for (void* address : checkedArray<void*>(size, value)) hull.add(address);
  return hull;
}

void checkPointerArgument(const Kernel& kernel, cl_uint index, cl_int otherKind) {
  require(index < kernel.arguments().size(), CL_INVALID_ARG_INDEX);
  ArgumentKind kind = kernel.info().arguments[index].kind;
  require(kind == ArgumentKind::Global || kind == ArgumentKind::Constant, otherKind);
}

} // namespace

void setArgument(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  require(index < kernel.arguments().size(), CL_INVALID_ARG_INDEX);
  const image::KernelArgument& argument = kernel.info().arguments[index];
  switch (argument.kind) {
  case ArgumentKind::Value:
    require(size == argument.size, CL_INVALID_ARG_SIZE);
    require(value != nullptr, CL_INVALID_ARG_VALUE);
    return kernel.setValue(index, value);
  case ArgumentKind::Local:
    require(value == nullptr, CL_INVALID_ARG_VALUE);
    require(size != 0 || openClMinor() >= 1, CL_INVALID_ARG_SIZE);
    return kernel.setLocalBytes(index, size);
  case ArgumentKind::Global:
  case ArgumentKind::Constant: {
    require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
    cl_mem handle = value ? *static_cast<const cl_mem*>(value) : nullptr;
    Buffer* buffer = handle ? &checkedPlainBuffer(handle) : nullptr;
    require(!buffer || &buffer->context() == &kernel.context(), CL_INVALID_MEM_OBJECT);
    return kernel.setBuffer(index, buffer);
  }
  case ArgumentKind::Sampler: {
    require(size == sizeof(cl_sampler), CL_INVALID_ARG_SIZE);
    auto& sampler = checked<Sampler>(value ? *static_cast<const cl_sampler*>(value) : nullptr);
    require(&sampler.context() == &kernel.context(), CL_INVALID_SAMPLER);
    uint64_t bits = sampler.bits();
    return kernel.setValue(index, &bits);
  }
  case ArgumentKind::Image: {
    require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
    require(value != nullptr, CL_INVALID_ARG_VALUE);
    ImageObject& object = checkedImage(*static_cast<const cl_mem*>(value));
    require(&object.context() == &kernel.context(), CL_INVALID_MEM_OBJECT);
    require(allows(object, argument.access), CL_INVALID_ARG_VALUE);
    return kernel.setBuffer(index, &object);
  }
  case ArgumentKind::Pipe: {
    require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
    require(value != nullptr, CL_INVALID_ARG_VALUE);
    auto& pipe = checked<Buffer>(*static_cast<const cl_mem*>(value));
    require(pipe.type() == CL_MEM_OBJECT_PIPE && &pipe.context() == &kernel.context(), CL_INVALID_MEM_OBJECT);
    return kernel.setBuffer(index, &pipe);
  }
  case ArgumentKind::Queue: {
    require(size == sizeof(cl_command_queue), CL_INVALID_ARG_SIZE);
    auto& queue = checked<Queue>(value ? *static_cast<const cl_command_queue*>(value) : nullptr,
                                 CL_INVALID_DEVICE_QUEUE);
    require(queue.isOnDevice() && &queue.context() == &kernel.context(), CL_INVALID_DEVICE_QUEUE);
    return kernel.setQueue(index, queue);
  }
  }
}

void setSvmArgument(Kernel& kernel, cl_uint index, const void* address) {
  checkPointerArgument(kernel, index, CL_INVALID_ARG_VALUE);
  kernel.setAddress(index, address);
}

void setExecInfo(Kernel& kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  Kernel::IndirectAccess& access = kernel.indirectAccess();
  switch (name) {
  case CL_KERNEL_EXEC_INFO_SVM_PTRS: access.svm = checkedAddressList(size, value); return;
  case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: access.unified = checkedAddressList(size, value); return;
  case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    return require(!checkedBool(size, value) ||
                       kernel.context().someDeviceHas(&Capabilities::sharesHostMemory),
                   CL_INVALID_OPERATION);
  case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
  case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
  case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
    access.reachesAll[name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL] = checkedBool(size, value);
    return;
  case deviceAddressesInfo: {
    std::span addresses = checkedArray<uint64_t>(size, value);
    return access.deviceAddresses.assign(addresses.begin(), addresses.end());
  }
  default: throw Error(CL_INVALID_VALUE);
  }
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_ulong address) {
  return guard([&] {
    auto& kernel = checked<Kernel>(handle);
    checkPointerArgument(kernel, index, CL_INVALID_ARG_INDEX);
    kernel.setDeviceAddress(index, address);
  });
}

} // namespace weft

using namespace weft;

cl_int CL_API_CALL clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return guard([&] { setArgument(checked<Kernel>(kernel), index, size, value); });
}

cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* address) {
  return guard([&] { setSvmArgument(checked<Kernel>(kernel), index, address); });
}

cl_int CL_API_CALL clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                                       const void* value) {
  return guard([&] { setExecInfo(checked<Kernel>(kernel), name, size, value); });
}
