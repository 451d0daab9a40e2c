#include "api/extensions.h"

#include "api/platform.h"
#include "base/join.h"
#include "runtime/build/compiler.h"
#include "runtime/objects/khr_command_buffer.h"

namespace weft {

cl_name_version nameVersion(std::string_view name, cl_version version) {
  cl_name_version entry{.version = version, .name = {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

std::vector<cl_name_version> extensions(const Device* device) {
  std::vector<cl_name_version> list{nameVersion("cl_khr_icd", CL_MAKE_VERSION(1, 0, 0))};
  list.push_back(nameVersion("cl_ext_cxx_for_opencl", CL_MAKE_VERSION(1, 0, 0)));
  if (!spirvTranslator().empty())
    for (const char* name :
         {"cl_khr_il_program", "cl_khr_spirv_linkonce_odr", "cl_khr_spirv_no_integer_wrap_decoration"})
      list.push_back(nameVersion(name, CL_MAKE_VERSION(1, 0, 0)));
  list.push_back(nameVersion("cl_khr_command_buffer", khr::commandBufferVersion));
  list.push_back(nameVersion("cl_intel_unified_shared_memory", CL_MAKE_VERSION(1, 1, 0)));
  abi::OptionalParts parts = device          ? device->capabilities().language
                             : mayListGpus() ? abi::partsOnGpus
                                             : abi::partsOnHost;
  for (const abi::Feature& extension : abi::extensions)
    if (extension.isAmong(parts)) list.push_back(nameVersion(extension.name, extension.version));
  if (const Device* owner = device ? device : fpgaIfAlone())
    for (const abi::Feature& extension : owner->ownExtensions())
      list.push_back(nameVersion(extension.name, extension.version));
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
      WEFT_EXTENSION_FUNCTION(clIcdGetPlatformIDsKHR), WEFT_EXTENSION_FUNCTION(clGetPlatformInfo),
      ExtensionFunction{"clCreateProgramWithILKHR", reinterpret_cast<void*>(&clCreateProgramWithIL)}};
  for (std::span functions :
       {std::span<const ExtensionFunction>(others), unifiedMemoryFunctions(), khr::commandBufferFunctions()})
    for (const ExtensionFunction& function : functions)
      if (name && function.name == name) return function.address;
  return nullptr;
}

void* CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id handle, const char* name) {
  return handle == platform() ? clGetExtensionFunctionAddress(name) : nullptr;
}
