// Counts the cycles in which each place of a design waits.
#pragma once

#include "devices/fpga/simulation/chip.h"

namespace weft::fpga {

class Waits {
public:
  Waits(const Chip& chip, const image::Model& model);

  void observe();
  /// Starts a new span of cycles, which the next three are about.
  void mark() { marked_ = cycles_; }
  /// Whether the kernel has waited for a channel all the time, and whether it has tried one in vain.
  bool isBlocked(uint32_t kernel) const { return findSite(kernel, false) != nullptr; }
  bool polls(uint32_t kernel) const { return findSite(kernel, true) != nullptr; }
  /// A line for the account of a deadlock, or nothing.
  std::string describe(uint32_t kernel) const;

  /// For WEFT_CHANNEL_STATS, as JSON.
  std::string statistics(uint64_t allCycles) const;

private:
  const image::ModelSite* findSite(uint32_t kernel, bool polls) const;

  const image::Model& model_;
  Pin pin_;
  std::vector<uint64_t> cycles_, marked_;
};

} // namespace weft::fpga
