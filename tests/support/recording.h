// A command buffer, used as an application does.
#pragma once

#include "runtime/objects/khr_command_buffer.h"
#include "support/opencl_fixture.h"

namespace weft::test {

class Recording {
public:
  Recording(cl_platform_id platform, cl_command_queue queue, cl_bitfield flags = 0) : platform_(platform) {
    std::array<cl_properties, 3> properties{khr::commandBufferFlags, flags, 0};
    cl_int code = CL_SUCCESS;
    handle_ = find<decltype(khr::clCreateCommandBufferKHR)>("clCreateCommandBufferKHR")(
        1, &queue, properties.data(), &code);
    check(code);
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { find<decltype(khr::clReleaseCommandBufferKHR)>("clReleaseCommandBufferKHR")(handle_); }

  /// Calls a clCommand function. `own` must have the exact types of the parameters that are its own.
  template <class... Own>
  cl_int record(const char* name, Own... own) {
    using Function = cl_int(khr::CommandBufferHandle, cl_command_queue, const cl_properties*, Own..., cl_uint,
                            const khr::SyncPoint*, khr::SyncPoint*, khr::MutableHandle*);
    khr::SyncPoint previous = lastPoint;
    return find<Function>(name)(handle_, nullptr, nullptr, own..., previous ? 1 : 0,
                                previous ? &previous : nullptr, &lastPoint, nullptr);
  }

  cl_int launch(cl_kernel kernel, size_t items) {
    const size_t* none = nullptr;
    return record("clCommandNDRangeKernelKHR", kernel, cl_uint{1}, none, &std::as_const(items), none);
  }

  khr::MutableHandle launchMutably(cl_kernel kernel, size_t items, cl_bitfield fields = khr::allFields) {
    std::array<cl_properties, 3> properties{khr::updatableFields, fields, 0};
    khr::MutableHandle command = nullptr;
    check(find<decltype(khr::clCommandNDRangeKernelKHR)>("clCommandNDRangeKernelKHR")(
        handle_, nullptr, properties.data(), kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr,
        &command));
    return command;
  }

  cl_int update(const std::vector<khr::LaunchChange>& changes) {
    std::vector types(changes.size(), khr::launchChangeType);
    std::vector<const void*> list;
    list.reserve(changes.size());
    for (const khr::LaunchChange& change : changes) list.push_back(&change);
    return find<decltype(khr::clUpdateMutableCommandsKHR)>("clUpdateMutableCommandsKHR")(
        handle_, changes.size(), types.data(), list.data());
  }

  cl_uint state() const {
    return query<cl_uint>(find<decltype(khr::clGetCommandBufferInfoKHR)>("clGetCommandBufferInfoKHR"),
                          handle_, khr::stateQuery);
  }

  cl_int finalise() {
    return find<decltype(khr::clFinalizeCommandBufferKHR)>("clFinalizeCommandBufferKHR")(handle_);
  }

  Owned<cl_event> replay(cl_command_queue queue = nullptr, cl_event after = nullptr) const {
    cl_event event = nullptr;
    check(find<decltype(khr::clEnqueueCommandBufferKHR)>("clEnqueueCommandBufferKHR")(
        queue ? 1 : 0, queue ? &queue : nullptr, handle_, after ? 1 : 0, after ? &after : nullptr, &event));
    return Owned(event);
  }

  /// The next command waits for it.
  khr::SyncPoint lastPoint = 0;

private:
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform_, name));
  }

  cl_platform_id platform_;
  khr::CommandBufferHandle handle_ = nullptr;
};

} // namespace weft::test
