#include "api/extensions.h"

#include "api/platform.h"
#include "base/join.h"
#include "runtime/build/compiler.h"

namespace weft {

cl_name_version nameVersion(std::string_view name, cl_version version) {
  cl_name_version entry{.version = version, .name = {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

std::vector<cl_name_version> extensions(const Device* device) {
  std::vector<cl_name_version> list;
  auto add = [&](std::span<const abi::Feature> features) {
    for (const abi::Feature& feature : features)
      if (device ? feature.isAmong(device->capabilities().language) : allDevicesHave(feature))
        list.push_back(nameVersion(feature.name, feature.version));
  };
  add(abi::runtimeExtensions);
  if (!spirvTranslator().empty()) add(abi::spirvExtensions);
  add(abi::extensions);
  if (const Device* owner = device ? device : fpgaIfAlone()) add(owner->ownExtensions());
  return list;
}

std::string extensionNames(const Device* device) {
  return join(extensions(device), " ", &cl_name_version::name);
}

} // namespace weft

using namespace weft;

[[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  // Loaders ask for the first two by name before they have a dispatch table.
  static const std::array others{
      WEFT_EXTENSION_FUNCTION(clIcdGetPlatformIDsKHR),
      WEFT_EXTENSION_FUNCTION(clGetPlatformInfo),
      ExtensionFunction{"clCreateProgramWithILKHR", reinterpret_cast<void*>(&clCreateProgramWithIL)},
      ExtensionFunction{"clCreateCommandQueueWithPropertiesKHR",
                        reinterpret_cast<void*>(&clCreateCommandQueueWithProperties)},
      ExtensionFunction{"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(&clGetKernelSubGroupInfo)},
      ExtensionFunction{"clGetKernelSuggestedLocalWorkSizeKHR", reinterpret_cast<void*>(&suggestLocalSize)},
      ExtensionFunction{"clSetKernelArgDevicePointerEXT",
                        reinterpret_cast<void*>(&weft::clSetKernelArgDevicePointerEXT)}};
  for (std::span functions : {std::span<const ExtensionFunction>(others), hostPipeFunctions(),
                              unifiedMemoryFunctions(), khr::commandBufferFunctions()})
    for (const ExtensionFunction& function : functions)
      if (name && function.name == name) return function.address;
  return nullptr;
}

void* CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id handle, const char* name) {
  return handle == platform() ? clGetExtensionFunctionAddress(name) : nullptr;
}
