#pragma once

#include <cstdint>
#include <string>

namespace weft {

/// A process's control groups, of either version. Each limit is the lowest on the way from a group to the
/// root, or `UINT64_MAX` if there is none.
struct Cgroups {
  /// Those of this process.
  static Cgroups own();

  /// The CPUs that the quota pays for, rounded up.
  uint64_t cpuLimit() const;
  /// The bytes past which the process is killed or throttled.
  uint64_t memoryLimit() const;

  /// As in /proc/self/cgroup.
  std::string membership;
  std::string mountPoint;
};

} // namespace weft
