#pragma once

#include "runtime/objects/device.h"

namespace weft::fpga {

/// For a launch that leaves the choice open. The size of the groups decides the order of packets, so it must
/// not depend on the machine.
inline Extent orderedGroupSize(const NdRange& range, uint64_t room) {
  Extent size{1, 1, 1};
  for (size_t i = 0; i < 3; room /= size[i++]) {
    for (size[i] = std::min(room, range.globalSize[i]); range.globalSize[i] % size[i] != 0;) --size[i];
    if (size[i] != range.globalSize[i]) break;
  }
  return size;
}

} // namespace weft::fpga
