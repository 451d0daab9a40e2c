#include "runtime/objects/context.h"
#include "api/platform.h"

namespace weft {
namespace {

/// CL_CONTEXT_COMPILER_MODE_INTELFPGA, which says whether to reprogram a board.
constexpr cl_context_properties compilerModeProperty = 0x40F0;

std::vector<cl_context_properties> checkedProperties(const cl_context_properties* list) {
  std::vector<cl_context_properties> properties = copyProperties(list, CL_INVALID_PROPERTY);
  for (size_t i = 0; i + 1 < properties.size(); i += 2) {
    cl_context_properties value = properties[i + 1];
    if (properties[i] == CL_CONTEXT_PLATFORM)
      require(value == reinterpret_cast<cl_context_properties>(platform()), CL_INVALID_PLATFORM);
    else if (properties[i] != compilerModeProperty)
      require(properties[i] == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_TRUE || value == CL_FALSE),
              CL_INVALID_PROPERTY);
  }
  return properties;
}

void queryContext(const Context& context, cl_context_info name, InfoWriter out) {
  switch (name) {
  case CL_CONTEXT_REFERENCE_COUNT: return out.write<cl_uint>(context.referenceCount());
  case CL_CONTEXT_NUM_DEVICES: return out.write<cl_uint>(context.devices().size());
  case CL_CONTEXT_DEVICES: return out.writeEach<cl_device_id>(context.devices());
  case CL_CONTEXT_PROPERTIES: return out.writeArray<cl_context_properties>(context.properties());
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_context CL_API_CALL clCreateContext(const cl_context_properties* list, cl_uint deviceCount,
                                       const cl_device_id* devices, Context::ErrorCallback onError,
                                       void* userData, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto properties = checkedProperties(list);
    require(devices && deviceCount != 0 && (onError || !userData), CL_INVALID_VALUE);
    return toHandle(
        makeRef<Context>(checkedDevices({devices, deviceCount}), std::move(properties), onError, userData));
  });
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties* list, cl_device_type type,
                                               Context::ErrorCallback onError, void* userData,
                                               cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto properties = checkedProperties(list);
    require(onError || !userData, CL_INVALID_VALUE);
    return toHandle(makeRef<Context>(devicesOfType(type), std::move(properties), onError, userData));
  });
}

cl_int CL_API_CALL clRetainContext(cl_context context) { return retainHandle<Context>(context); }

cl_int CL_API_CALL clReleaseContext(cl_context context) { return releaseHandle<Context>(context); }

cl_int CL_API_CALL clGetContextInfo(cl_context context, cl_context_info name, size_t size, void* value,
                                    size_t* sizeOut) {
  return guard([&] { queryContext(checked<Context>(context), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clSetContextDestructorCallback(cl_context handle,
                                                  DestructorCallbacks<cl_context>::Function callback,
                                                  void* userData) {
  return guard([&] {
    auto& context = checked<Context>(handle);
    require(callback != nullptr, CL_INVALID_VALUE);
    context.addDestructorCallback(callback, userData);
  });
}
