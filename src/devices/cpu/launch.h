#pragma once

#include "devices/cpu/native_library.h"
#include "runtime/device.h"

#include <atomic>

namespace weft::cpu {

/// Predicts a kernel's time on one thread from its latest launch. It counts in integers, so as to leave the
/// caller's floating-point flags alone.
class CostEstimate {
public:
  /// Zero before the first launch.
  uint64_t nanosecondsFor(uint64_t items) const {
    uint64_t picoseconds = 0;
    if (__builtin_mul_overflow(itemPicoseconds_.load(std::memory_order_relaxed), items, &picoseconds))
      return UINT64_MAX;
    return divideUp(picoseconds, 1000);
  }
  void record(uint64_t items, uint64_t nanoseconds) {
    itemPicoseconds_.store(nanoseconds * 1000 / items + 1, std::memory_order_relaxed);
  }

private:
  std::atomic<uint64_t> itemPicoseconds_ = 0;
};

/// Runs one work-item of a kernel without arguments on this thread. Throws an `Error` if memory is short.
void runOnce(const LoadedKernel& loaded);

/// A job that runs `loaded` on the pool with the present arguments of `kernel`. It is shaped by `cost`, and
/// updates it. `owner` keeps both alive.
std::unique_ptr<Job> makeLaunch(DeviceProgram& owner, const LoadedKernel& loaded, CostEstimate& cost,
                                const Kernel& kernel, const NdRange& range, const Device& device);

} // namespace weft::cpu
