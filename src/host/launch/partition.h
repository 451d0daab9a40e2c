// How an NDRange is cut into work-groups, and those into pieces for threads.
#pragma once

#include "runtime/objects/device.h"

namespace weft::host {

/// A local size that fills the kernel's vectors and, where the range allows, leaves groups for all threads.
Extent defaultLocalSize(const Extent& globalSize, const image::KernelCode& code, uint32_t threads);

/// The grid of work-groups, cut into boxes of nearly equal size and numbered in memory order, or strip by
/// strip. The smaller groups at the end of a dimension have boxes of their own.
class Partition {
public:
  /// Aims at `wantedBoxes`. Code that fuses groups gets whole vectors, and long rows unless that would leave
  /// some of the `threads` short of work.
  Partition(const Extent& globalSize, const Extent& localSize, const image::KernelCode& code,
            uint64_t wantedBoxes, uint32_t threads, const image::KernelCode* rival = nullptr);

  /// Whether the boxes would be fair to other code too, as they are to the `rival` that they were made for.
  bool suits(const image::KernelCode& code) const;

  uint64_t size() const { return boxCount_[0] * boxCount_[1] * boxCount_[2]; }
  abi::GroupRange box(uint64_t index) const;

private:
  /// The groups in each dimension that fill the vectors and the jammed rows of `code`.
  Extent grainOf(const image::KernelCode& code) const;
  void cutUp(const image::KernelCode& code, const Extent& grain, uint64_t wantedBoxes, uint32_t threads);

  Extent localSize_;
  bool isInStrips_ = false;
  /// The dimensions, from the one along which successive boxes lie.
  std::array<uint8_t, 3> order_{0, 1, 2};
  /// The groups of the full size, and the size of the one after them.
  Extent wholeGroups_{};
  Extent remainder_{};
  /// Groups in a box.
  Extent step_{};
  Extent boxCount_{1, 1, 1};
};

} // namespace weft::host
