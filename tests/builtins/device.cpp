#include "device.h"

#include <CL/cl.h>

#include <stdexcept>

namespace weft::test {
namespace {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

template <typename Handle, typename... Parameters, typename... Arguments>
Owned<Handle> create(Handle (*make)(Parameters...), cl_int (*release)(Handle), Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> object(make(arguments..., &status), release);
  check(status);
  return object;
}

cl_device_id findDevice() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  char name[256] = {};
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr));
  if (std::string_view(name) != "Weft") throw std::runtime_error("set OCL_ICD_VENDORS to build/vendors/");
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  return device;
}

std::string buildLog(cl_program program, cl_device_id device) {
  size_t size = 0;
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
  std::string log(size, '\0');
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr));
  return log;
}

const size_t* dataOrNull(const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

} // namespace

struct DeviceProgram::State {
  cl_device_id device = findDevice();
  Owned<cl_context> context =
      create(clCreateContext, clReleaseContext, nullptr, 1, &device, nullptr, nullptr);
  Owned<cl_command_queue> queue =
      create(clCreateCommandQueueWithProperties, clReleaseCommandQueue, context.get(), device, nullptr);
  Owned<cl_program> program{nullptr, clReleaseProgram};
};

DeviceProgram::DeviceProgram(const std::string& source) : state(std::make_unique<State>()) {
  const char* parts[] = {"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", source.c_str()};
  state->program =
      create(clCreateProgramWithSource, clReleaseProgram, state->context.get(), 2, parts, nullptr);
  if (clBuildProgram(state->program.get(), 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(buildLog(state->program.get(), state->device));
}

DeviceProgram::~DeviceProgram() = default;

void DeviceProgram::runOnBytes(const std::string& name, const Range& range, std::span<std::byte> out,
                               std::span<const std::byte> in) {
  auto upload = [&](std::span<const std::byte> bytes) {
    return create(clCreateBuffer, clReleaseMemObject, state->context.get(), CL_MEM_COPY_HOST_PTR,
                  bytes.size(), const_cast<std::byte*>(bytes.data()));
  };
  Owned<cl_kernel> kernel = create(clCreateKernel, clReleaseKernel, state->program.get(), name.c_str());
  Owned<cl_mem> output = upload(out), input = upload(in);
  cl_uint index = 0;
  for (cl_mem buffer : {output.get(), input.get()})
    check(clSetKernelArg(kernel.get(), index++, sizeof(cl_mem), &buffer));
  check(clEnqueueNDRangeKernel(state->queue.get(), kernel.get(), range.global.size(),
                               dataOrNull(range.offset), range.global.data(), dataOrNull(range.local), 0,
                               nullptr, nullptr));
  check(clEnqueueReadBuffer(state->queue.get(), output.get(), CL_TRUE, 0, out.size(), out.data(), 0, nullptr,
                            nullptr));
}

} // namespace weft::test
