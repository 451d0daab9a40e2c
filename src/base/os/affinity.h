// The CPUs of the process. Linux has a mask only for each thread, and applications pin theirs.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <vector>

namespace weft {

/// Room for the 8,192 CPUs that Linux can have.
using AffinityMask = std::array<cpu_set_t, 8>;

/// As it was at the first call: the main thread's CPUs, the caller's, and those of threads that are pinned
/// elsewhere, as OpenMP's are. A thread with all of the main thread's CPUs and more does not count, since it
/// may be older than a binding that the process gave itself, as some MPI libraries do.
const AffinityMask& processAffinity();
/// The numbers of those CPUs.
std::vector<uint32_t> processCpus();

} // namespace weft
