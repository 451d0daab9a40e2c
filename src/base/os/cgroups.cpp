#include "base/os/cgroups.h"

#include "base/arithmetic.h"
#include "base/os/files.h"
#include "base/text.h"

namespace weft {
namespace {

/// The lowest non-zero `limit(folder, isVersion2)` over the groups of `controller` and their ancestors.
template <class Limit>
uint64_t lowestLimit(const Cgroups& groups, const std::string& controller, Limit limit) {
  uint64_t lowest = UINT64_MAX;
  for (std::string_view lines = groups.membership; !lines.empty();) {
    std::string_view line = takeUntil(lines, '\n');
    takeUntil(line, ':');
    std::string controllers(takeUntil(line, ':'));
    bool isVersion2 = controllers.empty();
    if (!isVersion2 && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    std::string root = isVersion2 ? groups.mountPoint : groups.mountPoint + '/' + controller;
    for (std::string path(line == "/" ? "" : line);; path.resize(path.rfind('/'))) {
      if (uint64_t value = limit(root + path + '/', isVersion2)) lowest = std::min(lowest, value);
      if (!path.starts_with('/')) break;
    }
  }
  return lowest;
}

uint64_t cpuQuota(const std::string& folder, bool isVersion2) {
  if (!isVersion2) {
    uint64_t quota = numberIn(folder + "cpu.cfs_quota_us");
    return quota ? divideUp(quota, std::max<uint64_t>(numberIn(folder + "cpu.cfs_period_us"), 1)) : 0;
  }
  std::string text = readFile(folder + "cpu.max").value_or("");
  std::string_view fields = text;
  uint64_t quota = leadingNumber(takeUntil(fields, ' '));
  return divideUp(quota, std::max<uint64_t>(leadingNumber(fields), 1));
}

uint64_t memoryBytes(const std::string& folder, bool isVersion2) {
  if (!isVersion2) return numberIn(folder + "memory.limit_in_bytes");
  uint64_t hard = numberIn(folder + "memory.max");
  uint64_t throttled = numberIn(folder + "memory.high");
  return hard && throttled ? std::min(hard, throttled) : std::max(hard, throttled);
}

} // namespace

// Without /proc, the group at the mount point is known, and in a container that is the one with the limits.
Cgroups Cgroups::own() {
  return {readFile("/proc/self/cgroup").value_or("0::/\n1:cpu,memory:/\n"), "/sys/fs/cgroup"};
}

uint64_t Cgroups::cpuLimit() const { return lowestLimit(*this, "cpu", cpuQuota); }
uint64_t Cgroups::memoryLimit() const { return lowestLimit(*this, "memory", memoryBytes); }

} // namespace weft
