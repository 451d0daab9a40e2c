#pragma once

#include "api/entry.h"
#include "runtime/objects/device.h"

namespace weft {

/// The one platform.
cl_platform_id platform();
/// The ICD loader lets a null platform stand for the default one.
void checkPlatform(cl_platform_id handle);
/// Throws CL_INVALID_DEVICE_TYPE or CL_DEVICE_NOT_FOUND.
std::vector<Device*> devicesOfType(cl_device_type type);
/// Does not load a GPU's driver, since loaders ask for the platform's extensions in every process.
bool allDevicesHave(const abi::Feature& feature);
/// An FPGA device if the platform lists no others, and else null. No other kind has extensions of its own.
const Device* fpgaIfAlone();
/// Checks the handles, and drops repeats.
std::vector<Device*> checkedDevices(std::span<const cl_device_id> handles);
/// Answers the device queries about sub-devices.
void queryPartitioning(const Device& device, cl_device_info name, InfoWriter out);

/// Answers those about OpenCL C and SPIR-V. False for any other.
bool queryLanguages(const Device& device, cl_device_info name, InfoWriter out);

/// The release and the build id.
std::string driverVersion();
/// The text of CL_PLATFORM_VERSION and CL_DEVICE_VERSION.
std::string openClVersion();
cl_version numericVersion();

void fillDispatchTable();

} // namespace weft
