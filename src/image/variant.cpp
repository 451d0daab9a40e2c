#include "image/variant.h"

namespace weft::image {

std::string describe(const Variant& variant) {
  std::string facts;
  if (auto [x, y, z] = variant.localSize; x != 0)
    facts += ",local=" + std::to_string(x) + 'x' + std::to_string(y) + 'x' + std::to_string(z);
  if (variant.distinctBuffers) facts += ",distinct";
  if (variant.streamsOutput) facts += ",stream";
  if (variant.hasUnalignedPointers) facts += ",unaligned";
  if (variant.isChecked) facts += ",checked";
  if (variant.wideIds) facts += ",wide";
  return facts.empty() ? "general" : facts.substr(1);
}

} // namespace weft::image
