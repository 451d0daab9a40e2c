#include "api/kernel.h"

namespace weft {
namespace {

using image::AccessQualifier;
using image::ArgumentKind;

/// CL_KERNEL_ARG_HOST_ACCESSIBLE_PIPE_INTEL.
constexpr cl_kernel_arg_info hostAccessibleQuery = 0x4210;

void queryKernel(const Kernel& kernel, cl_kernel_info name, InfoWriter out) {
  switch (name) {
  case CL_KERNEL_FUNCTION_NAME: return out.writeString(kernel.info().name);
  case CL_KERNEL_NUM_ARGS: return out.write<cl_uint>(kernel.arguments().size());
  case CL_KERNEL_REFERENCE_COUNT: return out.write<cl_uint>(kernel.referenceCount());
  case CL_KERNEL_CONTEXT: return out.write<cl_context>(&kernel.context());
  case CL_KERNEL_PROGRAM: return out.write<cl_program>(&kernel.program());
  case CL_KERNEL_ATTRIBUTES:
    return out.writeString(kernel.program().source() ? kernel.info().attributes : "");
  default: throw Error(CL_INVALID_VALUE);
  }
}

cl_kernel_arg_address_qualifier addressQualifier(ArgumentKind kind) {
  switch (kind) {
  case ArgumentKind::Value:
  case ArgumentKind::Queue:
  case ArgumentKind::Sampler: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  case ArgumentKind::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case ArgumentKind::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(AccessQualifier access) {
  switch (access) {
  case AccessQualifier::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  case AccessQualifier::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  case AccessQualifier::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
  default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

cl_kernel_arg_type_qualifier typeQualifier(const image::KernelArgument& argument) {
  return (argument.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (argument.kind == ArgumentKind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

void queryArgument(const image::KernelArgument& argument, cl_kernel_arg_info name, InfoWriter out) {
  switch (name) {
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return out.write<cl_kernel_arg_address_qualifier>(addressQualifier(argument.kind));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return out.write<cl_kernel_arg_access_qualifier>(accessQualifier(argument.access));
  case CL_KERNEL_ARG_TYPE_QUALIFIER: return out.write<cl_kernel_arg_type_qualifier>(typeQualifier(argument));
  case CL_KERNEL_ARG_TYPE_NAME: return out.writeString(argument.typeName);
  case CL_KERNEL_ARG_NAME: return out.writeString(argument.name);
  case hostAccessibleQuery: return out.write<cl_bool>(argument.isHostAccessible);
  default: throw Error(CL_INVALID_VALUE);
  }
}

void queryWorkGroup(const Kernel& kernel, const Device& device, cl_kernel_work_group_info name,
                    InfoWriter out) {
  DeviceKernel& target = kernel.on(device);
  const image::KernelCode& code = target.code();
  switch (name) {
  case CL_KERNEL_WORK_GROUP_SIZE: return out.write<size_t>(code.maxWorkGroupSize);
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return out.writeEach<size_t>(kernel.info().requiredLocalSize);
  case CL_KERNEL_LOCAL_MEM_SIZE: return out.write<cl_ulong>(kernel.localBytes(device));
  case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return out.write<cl_ulong>(0);
  case CL_KERNEL_PRIVATE_MEM_SIZE: return out.write<cl_ulong>(target.optimisedCode().privateBytes);
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return out.write<size_t>(std::min(target.optimisedCode().vectorWidth, code.maxWorkGroupSize));
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace

std::vector<std::string> kernelNames(Program& program) {
  std::vector<std::string> names;
  for (auto binary = program.executableBinary(); const image::KernelInfo& info : binary->image.kernels)
    if (!info.isBlock) names.push_back(info.name);
  return names;
}

} // namespace weft

using namespace weft;

cl_kernel CL_API_CALL clCreateKernel(cl_program handle, const char* name, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& program = checked<Program>(handle);
    require(name != nullptr, CL_INVALID_VALUE);
    return toHandle(makeRef<Kernel>(program, name));
  });
}

cl_int CL_API_CALL clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels,
                                            cl_uint* count) {
  return guard([&] {
    auto& program = checked<Program>(handle);
    std::vector<std::string> names = kernelNames(program);
    if (kernels) {
      require(capacity >= names.size(), CL_INVALID_VALUE);
      std::vector<Ref<Kernel>> created(names.size());
      for (size_t i = 0; i < names.size(); ++i) created[i] = makeRef<Kernel>(program, names[i]);
      std::ranges::transform(created, kernels, toHandle<Kernel>);
    }
    if (count) *count = names.size();
  });
}

cl_kernel CL_API_CALL clCloneKernel(cl_kernel kernel, cl_int* errcode) {
  return createGuard(errcode, [&] { return toHandle(checked<Kernel>(kernel).clone()); });
}

cl_int CL_API_CALL clRetainKernel(cl_kernel kernel) { return retainHandle<Kernel>(kernel); }

cl_int CL_API_CALL clReleaseKernel(cl_kernel kernel) { return releaseHandle<Kernel>(kernel); }

cl_int CL_API_CALL clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t size, void* value,
                                   size_t* sizeOut) {
  return guard([&] { queryKernel(checked<Kernel>(kernel), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size,
                                      void* value, size_t* sizeOut) {
  return guard([&] {
    const auto& arguments = checked<Kernel>(kernel).info().arguments;
    require(index < arguments.size(), CL_INVALID_ARG_INDEX);
    queryArgument(arguments[index], name, {size, value, sizeOut});
  });
}

cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                                            cl_kernel_work_group_info name, size_t size, void* value,
                                            size_t* sizeOut) {
  return guard([&] {
    auto& kernel = checked<Kernel>(handle);
    queryWorkGroup(kernel, checkedDeviceOf(kernel, deviceHandle), name, {size, value, sizeOut});
  });
}
