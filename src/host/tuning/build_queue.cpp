#include "host/tuning/build_queue.h"

#include "base/os/fork_safe_mutex.h"
#include "base/os/machine.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "host/resources.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

namespace weft::host {
namespace {

constexpr int64_t allowanceNanoseconds = 400'000'000;
/// A twentieth.
constexpr uint64_t kernelTimePerBuildTime = 20;
constexpr uint32_t cpusPerBuilder = 4;
constexpr uint32_t mostBuilders = 4;

constexpr uint64_t earlyNanoseconds = 1'000'000'000;

std::atomic<uint64_t> kernelTime = 0;
std::atomic<int64_t> buildTime = 0;

struct Queue {
  std::vector<std::unique_ptr<BackgroundBuild>> builds;
  uint32_t builders = 0;
  /// A child of a fork has none of the builders.
  int process = 0;
};

/// Never destroyed, since builders may be at work when the process exits.
Queue& queue() {
  static auto* only = new Queue;
  return *only;
}

/// Null when the builder is to end.
std::unique_ptr<BackgroundBuild> takeNext() {
  std::lock_guard lock(forkSafeMutex<Queue>());
  auto& builds = queue().builds;
  if (builds.empty()) {
    --queue().builders;
    return nullptr;
  }
  auto best = std::ranges::max_element(builds, {}, &BackgroundBuild::priority);
  std::unique_ptr<BackgroundBuild> build = std::move(*best);
  builds.erase(best);
  return build;
}

void* runBuilder(void*) {
  while (std::unique_ptr<BackgroundBuild> build = takeNext()) {
    auto taken = static_cast<int64_t>(build->run());
    buildTime += taken - static_cast<int64_t>(build->reserved());
  }
  return nullptr;
}

} // namespace

void earnBuildTime(uint64_t kernelNanoseconds) {
  kernelTime.fetch_add(kernelNanoseconds, std::memory_order_relaxed);
}

bool isEarly() { return kernelTime < earlyNanoseconds; }

bool reserveBuildTime(uint64_t buildNanoseconds, uint64_t kernelNanoseconds, bool isFirstVariant) {
  auto wanted = static_cast<int64_t>(buildNanoseconds);
  int64_t kept = isFirstVariant && kernelNanoseconds >= buildNanoseconds ? 0 : allowanceNanoseconds / 2;
  int64_t balance =
      allowanceNanoseconds + static_cast<int64_t>(kernelTime / kernelTimePerBuildTime) - buildTime;
  if (balance - wanted < kept) return false;
  buildTime += wanted;
  return true;
}

void queueBuild(std::unique_ptr<BackgroundBuild> build) {
  uint32_t most = std::clamp(usableThreads() / cpusPerBuilder, 1U, mostBuilders);
  std::lock_guard lock(forkSafeMutex<Queue>());
  Queue& own = queue();
  if (std::exchange(own.process, processId()) != processId()) own.builders = 0;
  own.builds.push_back(std::move(build));
  if (own.builders < most && startDetached("weft-variant", runBuilder, nullptr)) ++own.builders;
}

} // namespace weft::host
