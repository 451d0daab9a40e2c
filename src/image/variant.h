// How a variant is spelt for people.
#pragma once

#include "image/image.h"

namespace weft::image {

/// "general", or the facts that hold, as in "local=16x16x1,distinct,stream,wide".
std::string describe(const Variant& variant);

} // namespace weft::image
