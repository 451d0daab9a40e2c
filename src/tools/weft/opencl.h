// The ICD loader, which is opened at run time so that `weft` starts without one. Failures throw
// `std::runtime_error`.
#pragma once

#include "base/os/loader.h"

#include <CL/cl_icd.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::tool {

class OpenCl {
  SharedLibrary library_;

  static cl_platform_id platformOf(const SharedLibrary& driver);
  void* find(const char* name, size_t offset) const;

public:
  OpenCl() : library_(SharedLibrary::ofSystem("libOpenCL.so.1")) {}
  /// Calls one platform's library directly, with no loader.
  explicit OpenCl(const std::string& driver)
      : library_(SharedLibrary::ofSystem(driver.c_str())), platform(platformOf(library_)) {}

  /// That one; null with a loader.
  cl_platform_id platform = nullptr;
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name.
#define WEFT_FUNCTION(name)                                                                                  \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name, offsetof(cl_icd_dispatch, name)))
  // NOLINTEND(bugprone-macro-parentheses)
  WEFT_FUNCTION(clGetPlatformIDs);
  WEFT_FUNCTION(clGetPlatformInfo);
  WEFT_FUNCTION(clGetDeviceIDs);
  WEFT_FUNCTION(clGetDeviceInfo);
  WEFT_FUNCTION(clCreateContext);
  WEFT_FUNCTION(clReleaseContext);
  WEFT_FUNCTION(clCreateCommandQueue);
  WEFT_FUNCTION(clReleaseCommandQueue);
  WEFT_FUNCTION(clCreateProgramWithSource);
  WEFT_FUNCTION(clCreateProgramWithBinary);
  WEFT_FUNCTION(clCreateProgramWithIL);
  WEFT_FUNCTION(clBuildProgram);
  WEFT_FUNCTION(clGetProgramBuildInfo);
  WEFT_FUNCTION(clReleaseProgram);
  WEFT_FUNCTION(clCreateKernel);
  WEFT_FUNCTION(clReleaseKernel);
  WEFT_FUNCTION(clSetKernelArg);
  WEFT_FUNCTION(clCreateBuffer);
  WEFT_FUNCTION(clCreateSubBuffer);
  WEFT_FUNCTION(clCreateImage);
  WEFT_FUNCTION(clReleaseMemObject);
  WEFT_FUNCTION(clCreateSampler);
  WEFT_FUNCTION(clReleaseSampler);
  WEFT_FUNCTION(clEnqueueWriteBuffer);
  WEFT_FUNCTION(clEnqueueReadBuffer);
  WEFT_FUNCTION(clEnqueueWriteImage);
  WEFT_FUNCTION(clEnqueueReadImage);
  WEFT_FUNCTION(clEnqueueNDRangeKernel);
  WEFT_FUNCTION(clFinish);
#undef WEFT_FUNCTION
};

const OpenCl& openCl();

/// `action` is such as "building the program".
void check(cl_int code, const std::string& action);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls one of the clCreate functions.
template <class Handle, class... Parameters>
Owned<Handle> create(const std::string& action, cl_int (*release)(Handle), Handle (*function)(Parameters...),
                     auto... arguments) {
  cl_int code = CL_SUCCESS;
  Owned<Handle> handle(function(arguments..., &code), release);
  check(code, action);
  return handle;
}

/// The text that one of the clGet...Info functions gives.
std::string queryText(auto function, auto... arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "asking for a text");
  std::string text(size, '\0');
  check(function(arguments..., size, text.data(), nullptr), "asking for a text");
  return text.substr(0, text.find('\0'));
}

struct Target {
  std::string platform;
  std::string deviceName;
  cl_device_id device;
};

/// The first device of that type on each platform that has one. With `names`, only on those whose names
/// contain one of them, in that order.
std::vector<Target> findTargets(cl_device_type type, const std::vector<std::string>& names);

} // namespace weft::tool
