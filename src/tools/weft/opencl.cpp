#include "tools/weft/opencl.h"

namespace weft::tool {

void* OpenCl::find(const char* name) const {
  if (!loader_) throw std::runtime_error("the ICD loader, libOpenCL.so.1, is not installed");
  void* function = loader_.find(name);
  if (!function) throw std::runtime_error(std::string("the ICD loader lacks ") + name);
  return function;
}

const OpenCl& openCl() {
  static const OpenCl functions;
  return functions;
}

void check(cl_int code, const std::string& action) {
  if (code != CL_SUCCESS)
    throw std::runtime_error(action + " failed with OpenCL error " + std::to_string(code));
}

std::vector<Target> findTargets(cl_device_type type) {
  const OpenCl& cl = openCl();
  cl_uint count = 0;
  cl.clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count != 0) check(cl.clGetPlatformIDs(count, platforms.data(), nullptr), "listing the platforms");
  std::vector<Target> targets;
  for (cl_platform_id platform : platforms)
    if (cl_device_id device = nullptr; cl.clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS)
      targets.push_back({queryText(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                         queryText(cl.clGetDeviceInfo, device, CL_DEVICE_NAME), device});
  return targets;
}

} // namespace weft::tool
