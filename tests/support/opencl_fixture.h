// A GoogleTest fixture that uses Weft as an application does: through the ICD loader.
#pragma once

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace weft::test {

/// For calls that only set a test up: an exception fails the test and ends it.
inline void check(cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
}

struct Release {
  void operator()(cl_device_id handle) const { clReleaseDevice(handle); }
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_sampler handle) const { clReleaseSampler(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
};

/// Owns one reference, and passes for the handle.
template <class Handle>
class Owned {
public:
  explicit Owned(Handle handle = nullptr) : handle_(handle) {}
  operator Handle() const { return handle_.get(); }
  Handle get() const { return handle_.get(); }
  void reset() { handle_.reset(); }

private:
  std::unique_ptr<std::remove_pointer_t<Handle>, Release> handle_;
};

/// Calls a clCreate function that must succeed.
template <class Function, class... Arguments>
auto create(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  Owned handle(function(arguments..., &code));
  check(code);
  return handle;
}

/// The code that a clCreate function gives.
template <class Function, class... Arguments>
cl_int creationCode(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  Owned handle(function(arguments..., &code));
  return code;
}

/// The answer of a clGet...Info function, which must be a `T`.
template <class T, class Function, class... Arguments>
T query(Function function, const Arguments&... arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size));
  if constexpr (std::is_same_v<T, std::string>) {
    std::string text(size, '\0');
    check(function(arguments..., size, text.data(), nullptr));
    text.pop_back();
    return text;
  } else {
    std::array<T, 1> value{};
    EXPECT_EQ(size, sizeof value);
    check(function(arguments..., sizeof value, static_cast<void*>(value.data()), nullptr));
    return value[0];
  }
}

inline cl_int statusOf(cl_event event) {
  return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Requires a program for one device.
inline std::string binaryOf(cl_program program) {
  std::string bytes(query<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* data = bytes.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, static_cast<void*>(&data), nullptr));
  return bytes;
}

/// A context's callback, which adds each message to the `std::string` at `all`.
inline void appendMessage(const char* text, const void*, size_t, void* all) {
  *static_cast<std::string*>(all) += text;
}

/// A kernel argument in local memory.
struct LocalBytes {
  size_t size;
};

/// An empty list stands for a null pointer.
struct Range {
  std::vector<size_t> global{};
  std::vector<size_t> local{};
  std::vector<size_t> offset{};
};

class OpenClTest : public testing::Test {
protected:
  OpenClTest() {
    check(clGetPlatformIDs(1, &platform, nullptr));
    if (query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME) != "Weft")
      throw std::runtime_error("the first platform is not Weft: set OCL_ICD_VENDORS");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = makeQueue(0);
  }

  Owned<cl_command_queue> makeQueue(cl_command_queue_properties flags) const {
    const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PROPERTIES, flags, 0};
    return create(clCreateCommandQueueWithProperties, context, device, properties.data());
  }

  template <class T>
  Owned<cl_mem> upload(std::vector<T> values) const {
    return create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data());
  }

  template <class T>
  std::vector<T> download(cl_mem buffer) const {
    auto size = query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    std::vector<T> values(size / sizeof(T));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr));
    return values;
  }

  Owned<cl_program> fromSource(const std::string& source) const {
    const char* text = source.c_str();
    return create(clCreateProgramWithSource, context, 1, &text, nullptr);
  }

  static cl_int build(cl_program program, const std::string& options = {}) {
    return clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  }

  std::string buildLog(cl_program program) const {
    return query<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  }

  /// Builds `source`, and returns its kernel `k`.
  Owned<cl_kernel> makeKernel(const std::string& source, const std::string& options = {}) const {
    Owned program = fromSource(source);
    if (build(program, options) != CL_SUCCESS) throw std::runtime_error(buildLog(program));
    return create(clCreateKernel, program, "k");
  }

  template <class... Arguments>
  static void setArguments(cl_kernel kernel, const Arguments&... arguments) {
    cl_uint index = 0;
    (check(setArgument(kernel, index++, arguments)), ...);
  }

  cl_int enqueue(cl_kernel kernel, const Range& range) const {
    auto data = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    return clEnqueueNDRangeKernel(queue, kernel, range.global.size(), data(range.offset), data(range.global),
                                  data(range.local), 0, nullptr, nullptr);
  }

  /// Runs `kernel` on a zeroed buffer, its first argument, and returns what that then holds.
  template <class T, class... Arguments>
  std::vector<T> run(cl_kernel kernel, const Range& range, size_t count,
                     const Arguments&... arguments) const {
    Owned out = upload(std::vector<T>(count));
    setArguments(kernel, out, arguments...);
    check(enqueue(kernel, range));
    return download<T>(out);
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;

private:
  template <class T>
  static cl_int setArgument(cl_kernel kernel, cl_uint index, const T& value) {
    if constexpr (std::is_same_v<T, LocalBytes>) {
      return clSetKernelArg(kernel, index, value.size, nullptr);
    } else if constexpr (std::is_convertible_v<T, cl_mem>) {
      cl_mem buffer = value;
      return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer));
    } else {
      return clSetKernelArg(kernel, index, sizeof(T), static_cast<const void*>(&value));
    }
  }
};

} // namespace weft::test
