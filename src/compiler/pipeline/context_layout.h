// The memory in which each work-item of a group keeps what it needs after a barrier.
#pragma once

#include "compiler/analysis/item_function.h"

#include <llvm/Support/Alignment.h>

namespace weft::compiler {

/// Each thing kept is an array indexed by `Param::Item`. The arrays are sized for the largest group, so that
/// their offsets are constants; the pages that a smaller group leaves alone cost nothing.
struct ContextLayout {

  /// The distance between arrays of elements of this size. It leaves room for a whole vector after the last
  /// work-item, and an odd number of cache lines keeps the arrays out of each other's cache sets.
  uint64_t pitch(uint64_t elementSize) const {
    uint64_t padding = elementSize <= largestVectorElement ? maxLanes : 0;
    return llvm::alignTo((items + padding) * elementSize, 2 * cacheLine) + cacheLine;
  }

  /// Adds `count` arrays, and returns the offset of the first.
  uint64_t allocate(uint64_t elementSize, llvm::Align alignment, uint64_t count = 1) {
    uint64_t offset = llvm::alignTo(bytes, std::max(alignment, llvm::Align(cacheLine)));
    bytes = offset + count * pitch(elementSize);
    return offset;
  }

  static constexpr uint64_t cacheLine = 64;
  static constexpr uint64_t largestVectorElement = 1024;

  uint32_t items = 0;
  uint64_t bytes = 0;
};

} // namespace weft::compiler
