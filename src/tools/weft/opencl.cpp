#include "tools/weft/opencl.h"

#include "base/join.h"

#include <algorithm>

namespace weft::tool {

cl_platform_id OpenCl::platformOf(const SharedLibrary& driver) {
  auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(driver.find("clIcdGetPlatformIDsKHR"));
  if (!list) throw std::runtime_error(SharedLibrary::lastError());
  cl_platform_id platform = nullptr;
  check(list(1, &platform, nullptr), "finding the platform");
  return platform;
}

void* OpenCl::find(const char* name, size_t offset) const {
  // A handle starts with the address of its platform's table of functions.
  if (platform) return (*reinterpret_cast<void* const* const*>(platform))[offset / sizeof(void*)];
  if (!library_) throw std::runtime_error("the ICD loader, libOpenCL.so.1, is not installed");
  void* function = library_.find(name);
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

std::vector<Target> findTargets(cl_device_type type, const std::vector<std::string>& names) {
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
  if (targets.empty()) throw std::runtime_error("no OpenCL platform has such a device");
  if (names.empty()) return targets;
  auto sameLetter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  std::vector<Target> chosen;
  for (const std::string& name : names) {
    size_t before = chosen.size();
    std::ranges::copy_if(targets, std::back_inserter(chosen), [&](const Target& target) {
      return !std::ranges::search(target.platform, name, sameLetter).empty();
    });
    if (chosen.size() == before)
      throw std::runtime_error("no platform with such a device has '" + name +
                               "' in its name; there are: " + join(targets, ", ", &Target::platform));
  }
  return chosen;
}

} // namespace weft::tool
