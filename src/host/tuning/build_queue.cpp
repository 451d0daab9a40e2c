#include "host/tuning/build_queue.h"

#include "base/os/fork_safe_mutex.h"
#include "base/os/machine.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "host/resources.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace weft::host {
namespace {

constexpr uint32_t cpusPerBuilder = 4;
constexpr uint32_t mostBuilders = 4;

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
  while (std::unique_ptr<BackgroundBuild> build = takeNext()) build->run();
  return nullptr;
}

} // namespace

void queueBuild(std::unique_ptr<BackgroundBuild> build) {
  uint32_t most = std::clamp(usableThreads() / cpusPerBuilder, 1U, mostBuilders);
  std::lock_guard lock(forkSafeMutex<Queue>());
  Queue& own = queue();
  if (std::exchange(own.process, processId()) != processId()) own.builders = 0;
  own.builds.push_back(std::move(build));
  if (own.builders < most && startDetached("weft-variant", runBuilder, nullptr)) ++own.builders;
}

} // namespace weft::host
