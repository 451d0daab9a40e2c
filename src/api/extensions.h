// The extensions that are advertised, and the entry points that applications find by name.
#pragma once

#include "runtime/objects/device.h"

namespace weft {

cl_name_version nameVersion(std::string_view name, cl_version version);
/// A device's, or without one those that all devices have.
std::vector<cl_name_version> extensions(const Device* device = nullptr);
std::string extensionNames(const Device* device = nullptr);

struct ExtensionFunction {
  std::string_view name;
  void* address;
};

#define WEFT_EXTENSION_FUNCTION(function)                                                                    \
  ExtensionFunction { #function, reinterpret_cast<void*>(&(function)) }

/// clGetKernelSuggestedLocalWorkSize.
cl_int suggestLocalSize(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                        const size_t* globalSize, size_t* localSize);
cl_int clSetKernelArgDevicePointerEXT(cl_kernel handle, cl_uint index, cl_ulong address);

std::span<const ExtensionFunction> hostPipeFunctions();
std::span<const ExtensionFunction> unifiedMemoryFunctions();
namespace khr {
std::span<const ExtensionFunction> commandBufferFunctions();
}

} // namespace weft
