// What a device says of OpenCL C and SPIR-V.
#include "api/extensions.h"
#include "api/platform.h"
#include "base/join.h"
#include "image/spirv.h"
#include "image/spirv_support.h"
#include "runtime/build/compiler.h"

namespace weft {
namespace {

// CL_DEVICE_SPIRV_{EXTENDED_INSTRUCTION_SETS,EXTENSIONS,CAPABILITIES}.
constexpr cl_device_info instructionSetsQuery = 0x12B9;
constexpr cl_device_info spirvExtensionsQuery = 0x12BA;
constexpr cl_device_info spirvCapabilitiesQuery = 0x12BB;

/// OpenCL C 2.0 has no optional features, and only a device that can enqueue has them all.
bool hasVersion2(const Device& device) { return device.capabilities().language.deviceEnqueue; }

std::vector<cl_name_version> languageVersions(const Device& device) {
  std::vector<cl_name_version> list;
  auto add = [&](uint32_t major, uint32_t minor) {
    list.push_back(nameVersion("OpenCL C", CL_MAKE_VERSION(major, minor, 0)));
  };
  for (uint32_t minor : {0, 1, 2}) add(1, minor);
  if (hasVersion2(device)) add(2, 0);
  for (uint32_t minor = 0; minor <= openClMinor(); ++minor) add(3, minor);
  return list;
}

/// The latest version of which the device also has all earlier ones.
std::string languageName(const Device& device) {
  return "OpenCL C " + (hasVersion2(device) ? "3." + std::to_string(openClMinor()) : "1.2") + " Weft";
}

std::vector<cl_name_version> ilVersions() {
  std::vector<cl_name_version> list;
  for (uint32_t minor = 0; !spirvTranslator().empty() && minor <= image::newestSpirvMinor(spirvTranslator());
       ++minor)
    list.push_back(nameVersion("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return list;
}

std::string ilNames() {
  return join(ilVersions(), " ", [](const cl_name_version& il) {
    return "SPIR-V_1." + std::to_string(CL_VERSION_MINOR(il.version));
  });
}

std::vector<cl_name_version> languageFeatures(const Device& device) {
  std::vector<cl_name_version> list;
  list.reserve(abi::languageFeatures.size());
  for (const abi::Feature& feature : abi::languageFeatures)
    if (feature.isAmong(device.capabilities().language))
      list.push_back(nameVersion(feature.name, feature.version));
  return list;
}

image::SpirvSupport spirvSupport(const Device& device) {
  require(!spirvTranslator().empty(), CL_INVALID_VALUE);
  return image::spirvSupportOf(device.capabilities().language);
}

} // namespace

bool queryLanguages(const Device& device, cl_device_info name, InfoWriter out) {
  switch (name) {
  case CL_DEVICE_OPENCL_C_VERSION: out.writeString(languageName(device)); break;
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS: out.writeArray<cl_name_version>(languageVersions(device)); break;
  case CL_DEVICE_OPENCL_C_FEATURES: out.writeArray<cl_name_version>(languageFeatures(device)); break;
  // The version that -cl-std=CLC++ selects.
  case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: out.write<cl_version>(CL_MAKE_VERSION(1, 0, 0)); break;
  case CL_DEVICE_IL_VERSION: out.writeString(ilNames()); break;
  case CL_DEVICE_ILS_WITH_VERSION: out.writeArray<cl_name_version>(ilVersions()); break;
  case instructionSetsQuery: out.writeArray<const char*>(spirvSupport(device).instructionSets); break;
  case spirvExtensionsQuery: out.writeArray<const char*>(spirvSupport(device).extensions); break;
  case spirvCapabilitiesQuery: out.writeArray<cl_uint>(spirvSupport(device).capabilities); break;
  default: return false;
  }
  return true;
}

} // namespace weft
