#pragma once

#include "base/arithmetic.h"
#include "host/code/native_library.h"
#include "runtime/objects/device.h"

#include <atomic>

namespace weft::host {

class Variants;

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

/// A launch shorter than this is over before a sleeping thread could help.
constexpr uint64_t smallNanoseconds = 20'000;

inline bool isSmall(uint64_t expectedNanoseconds) {
  return expectedNanoseconds != 0 && expectedNanoseconds < smallNanoseconds;
}

inline uint64_t shareOfThread(uint64_t expectedNanoseconds, uint32_t threads) {
  return isSmall(expectedNanoseconds) ? expectedNanoseconds : expectedNanoseconds / threads;
}

inline uint64_t itemsIn(const abi::GroupRange& box) {
  uint64_t items = 1;
  for (size_t i = 0; i < 3; ++i) items *= (box.end[i] - box.begin[i]) * box.localSize[i];
  return items;
}

/// How many boxes to cut a launch into. 0 stands for a time that is not known.
uint64_t wantedBoxes(uint64_t expectedNanoseconds, uint32_t threads);

/// As for `Job::isInstant`.
bool isInstantLaunch(const LoadedKernel& loaded, uint64_t items, const Device& device);

struct KernelMemory {
  std::byte* localMemory;
  std::byte* workspace;
};

/// Readies this thread's arena for a kernel that the function at `frame` calls. Nulls if memory is short.
KernelMemory claimKernelMemory(const LoadedKernel& loaded, uint64_t localBytes, const void* frame);
/// Tells the application that this has happened, and returns the command's status.
cl_int reportShortage(const Event& event);

/// Runs one work-item of a kernel without arguments on this thread. Throws an `Error` if memory is short.
void runOnce(const LoadedKernel& loaded);

/// A job that runs the best of `variants` on the pool with the present arguments of `kernel`. It is shaped by
/// `cost`, and updates it. `owner` keeps both alive.
std::unique_ptr<Job> makeLaunch(Counted& owner, Variants& variants, CostEstimate& cost, const Kernel& kernel,
                                const NdRange& range, const Device& device);

} // namespace weft::host
