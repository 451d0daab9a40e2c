#include "api/platform.h"

#include "api/extensions.h"
#include "base/os/process.h"
#include "image/build_id.h"
#include "runtime/build/compiler.h"

namespace weft {

cl_platform_id platform() {
  static cl_platform_id handle = [] {
    fillDispatchTable();
    return new _cl_platform_id;
  }();
  return handle;
}

void checkPlatform(cl_platform_id handle) { require(!handle || handle == platform(), CL_INVALID_PLATFORM); }

std::vector<Device*> checkedDevices(std::span<const cl_device_id> handles) {
  std::vector<Device*> devices;
  for (cl_device_id handle : handles)
    if (Device* device = &checked<Device>(handle); std::ranges::count(devices, device) == 0)
      devices.push_back(device);
  return devices;
}

std::string driverVersion() {
  return std::string(image::releaseVersion()) + '+' + std::string(image::buildId());
}

std::string openClVersion() {
  return "OpenCL 3." + std::to_string(openClMinor()) + " Weft " + driverVersion();
}

cl_version numericVersion() { return CL_MAKE_VERSION(3, openClMinor(), 0); }

namespace {

/// Some hosts look for a platform by its name.
std::string platformName() {
  std::string name = environmentVariable("WEFT_PLATFORM_NAME");
  return name.empty() ? "Weft" : name;
}

void queryPlatform(cl_platform_info name, InfoWriter out) {
  switch (name) {
  case CL_PLATFORM_PROFILE: return out.writeString("FULL_PROFILE");
  case CL_PLATFORM_VERSION: return out.writeString(openClVersion());
  case CL_PLATFORM_NUMERIC_VERSION: return out.write<cl_version>(numericVersion());
  case CL_PLATFORM_NAME: return out.writeString(platformName());
  case CL_PLATFORM_VENDOR: return out.writeString("The Weft project");
  case CL_PLATFORM_EXTENSIONS: return out.writeString(extensionNames());
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return out.writeArray<cl_name_version>(extensions());
  case CL_PLATFORM_HOST_TIMER_RESOLUTION: return out.write<cl_ulong>(timerResolution());
  case CL_PLATFORM_ICD_SUFFIX_KHR: return out.writeString("WEFT");
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_int CL_API_CALL clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return guard([&] {
    require(platforms ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    if (platforms) *platforms = platform();
    if (count) *count = 1;
  });
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint capacity,
                                                                         cl_platform_id* platforms,
                                                                         cl_uint* count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id handle,
                                                                    cl_platform_info name, size_t size,
                                                                    void* value, size_t* sizeOut) {
  return guard([&] {
    checkPlatform(handle);
    queryPlatform(name, {size, value, sizeOut});
  });
}

cl_int CL_API_CALL clUnloadCompiler() { return guard(unloadCompiler); }

cl_int CL_API_CALL clUnloadPlatformCompiler(cl_platform_id handle) {
  return handle == platform() ? clUnloadCompiler() : CL_INVALID_PLATFORM;
}
