#pragma once

#include <atomic>
#include <cstdint>

namespace weft::host {

/// The time that background builds may take: a fixed allowance, and a share of the time of the process's
/// kernels.
class BuildBudget {
public:
  constexpr BuildBudget(int64_t allowanceNanoseconds, uint64_t kernelTimePerBuildTime)
      : allowance_(allowanceNanoseconds), kernelTimePerBuildTime_(kernelTimePerBuildTime) {}

  void earn(uint64_t kernelNanoseconds) {
    kernelTime_.fetch_add(kernelNanoseconds, std::memory_order_relaxed);
  }

  /// False if there is too little left. The last half of the allowance is kept for the builds that are
  /// `likelyToGain`.
  bool reserve(uint64_t buildNanoseconds, bool likelyToGain) {
    auto wanted = static_cast<int64_t>(buildNanoseconds);
    int64_t balance = allowance_ + static_cast<int64_t>(kernelTime_ / kernelTimePerBuildTime_) - buildTime_;
    if (balance - wanted < (likelyToGain ? 0 : allowance_ / 2)) return false;
    buildTime_ += wanted;
    return true;
  }
  void settle(uint64_t reserved, uint64_t taken) {
    buildTime_ += static_cast<int64_t>(taken) - static_cast<int64_t>(reserved);
  }

  /// Whether the kernels have run so briefly that the process may well end before a build does.
  bool isEarly() const { return kernelTime_ < 1'000'000'000; }

private:
  int64_t allowance_;
  uint64_t kernelTimePerBuildTime_;
  std::atomic<uint64_t> kernelTime_ = 0;
  std::atomic<int64_t> buildTime_ = 0;
};

/// Where builds take their cores from kernels.
inline constinit BuildBudget cpuBudget{400'000'000, 20};

} // namespace weft::host
