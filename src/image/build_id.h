#pragma once

#include <string_view>

namespace weft::image {

/// The release, such as `0.1.0`.
std::string_view releaseVersion();

/// Sixteen hexadecimal digits that change with the sources of the compiler and of the built-in library, and
/// with the version of LLVM.
std::string_view buildId();

} // namespace weft::image
