// The image formats that kernels can use, and how their texels are laid out.
#pragma once

#include "abi/image_descriptor.h"

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <vector>

namespace weft {

/// Whether OpenCL defines the format at all.
bool isValidFormat(const cl_image_format& format);

/// `isWritten` asks for the formats that kernels can also write.
std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, bool isWritten);

/// Requires a supported format.
abi::TexelFormat describeFormat(const cl_image_format& format);

using Texel = std::array<std::byte, 16>;

/// The texel that a kernel would write for `colour`: four floats or integers, or one float for a depth.
Texel encodeTexel(const abi::TexelFormat& format, const void* colour);

} // namespace weft
