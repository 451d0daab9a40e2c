// The image formats that kernels can use, and how their texels are laid out.
#pragma once

#include "abi/image_descriptor.h"

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::image {

/// Whether OpenCL defines the format at all.
bool isValidFormat(const cl_image_format& format);

/// `isWritten` asks for the formats that kernels can also write.
std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, bool isWritten);

/// Requires a supported format.
abi::TexelFormat describeFormat(const cl_image_format& format);

/// A format as one number, which is never zero.
inline uint64_t codeOf(const abi::TexelFormat& format) {
  return uint64_t{format.order} << 32 | format.dataType;
}
inline cl_image_format formatWithCode(uint64_t code) {
  return {static_cast<cl_channel_order>(code >> 32), static_cast<cl_channel_type>(code)};
}
/// Such as "RGBA:UNORM_INT8". Empty unless the format is supported.
std::string nameOfFormat(uint64_t code);
std::optional<uint64_t> codeOfFormat(std::string_view name);

using Texel = std::array<std::byte, 16>;

/// The texel that a kernel would write for `colour`: four floats or integers, or one float for a depth.
Texel encodeTexel(const abi::TexelFormat& format, const void* colour);

} // namespace weft::image
