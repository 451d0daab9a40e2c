#include "base/os/affinity.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace weft {
namespace {

constexpr size_t maskBytes = sizeof(AffinityMask);

/// Empty if the thread is gone, or the system does not say.
AffinityMask affinityOf(pid_t thread) {
  AffinityMask mask{};
  sched_getaffinity(thread, maskBytes, mask.data());
  return mask;
}

int countOf(const AffinityMask& mask) { return CPU_COUNT_S(maskBytes, mask.data()); }

AffinityMask unite(AffinityMask a, const AffinityMask& b) {
  CPU_OR_S(maskBytes, a.data(), a.data(), b.data());
  return a;
}

AffinityMask findProcessAffinity() {
  AffinityMask main = affinityOf(getpid());
  AffinityMask all = unite(main, affinityOf(0));
  std::unique_ptr<DIR, int (*)(DIR*)> threads(opendir("/proc/self/task"), closedir);
  while (const dirent* thread = threads ? readdir(threads.get()) : nullptr) {
    // Zero, for "." and "..", stands for the caller.
    AffinityMask own = affinityOf(static_cast<pid_t>(std::strtol(thread->d_name, nullptr, 10)));
    if (countOf(unite(own, main)) > countOf(own)) all = unite(all, own);
  }
  if (countOf(all) == 0)
    for (long cpu = std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L) - 1; cpu >= 0; --cpu)
      CPU_SET_S(cpu, maskBytes, all.data());
  return all;
}

} // namespace

const AffinityMask& processAffinity() {
  static const AffinityMask mask = findProcessAffinity();
  return mask;
}

std::vector<uint32_t> processCpus() {
  const AffinityMask& mask = processAffinity();
  std::vector<uint32_t> cpus;
  for (uint32_t cpu = 0, count = countOf(mask); cpus.size() < count; ++cpu)
    if (CPU_ISSET_S(cpu, maskBytes, mask.data())) cpus.push_back(cpu);
  return cpus;
}

} // namespace weft
