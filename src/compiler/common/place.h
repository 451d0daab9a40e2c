#pragma once

#include "base/place.h"

namespace weft::compiler {

using weft::Place;

} // namespace weft::compiler
