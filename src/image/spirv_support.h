#pragma once

#include "abi/features.h"

#include <vector>

namespace weft::image {

/// What modules may declare. The strings last for ever.
struct SpirvSupport {
  std::vector<const char*> instructionSets;
  std::vector<const char*> extensions;
  std::vector<uint32_t> capabilities;
};

SpirvSupport spirvSupportOf(const abi::OptionalParts& parts);

} // namespace weft::image
