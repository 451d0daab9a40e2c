// Images as bytes.
#pragma once

#include "image/image.h"

#include <optional>
#include <string_view>

namespace weft::image {

/// Rises only with a change that older readers must not ignore. Every earlier version stays readable.
constexpr uint32_t formatVersion = 1;

std::string serialise(const Image& image);

/// Whether `bytes` start as an image does, intact or not.
bool hasImageMagic(std::string_view bytes);

/// Returns nothing if `bytes` are not an intact image, and then gives the reason in `error`, if present.
/// Ensures: every argument lies within its kernel's argument block, native code describes only kernels that
/// the image has, and the runtime may add up sizes of memory and divide by widths and required sizes.
std::optional<Image> deserialise(std::string_view bytes, std::string* error = nullptr);

/// The first bytes of a serialised image. They hold its checksum, and so tell it from any other.
constexpr size_t envelopeBytes = 28;

} // namespace weft::image
