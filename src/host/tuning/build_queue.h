// The process's builds of variants that nothing waits for, and the time that they may take.
#pragma once

#include <cstdint>
#include <memory>

namespace weft::host {

class BackgroundBuild {
public:
  /// `reserved` is what `reserveBuildTime` has granted.
  explicit BackgroundBuild(uint64_t reserved) : reserved_(reserved) {}
  virtual ~BackgroundBuild() = default;
  /// The queue takes the highest first. Any thread may ask.
  virtual uint64_t priority() const = 0;
  /// Returns the time that it took, in nanoseconds.
  virtual uint64_t run() = 0;
  uint64_t reserved() const { return reserved_; }

private:
  uint64_t reserved_;
};

/// Builds may take a fixed allowance, and a share of the CPU time of the process's kernels.
void earnBuildTime(uint64_t kernelNanoseconds);

/// False if there is too little left. The last half of the allowance is kept for the first variants of
/// kernels that have run for as long as their build will take, since those gain far more often than other
/// schedules.
bool reserveBuildTime(uint64_t buildNanoseconds, uint64_t kernelNanoseconds, bool isFirstVariant);

/// Whether the process's kernels have run so briefly that it may well end before a build does.
bool isEarly();

/// Without a thread the build never runs.
void queueBuild(std::unique_ptr<BackgroundBuild> build);

} // namespace weft::host
