// Where the root pool's threads run, and so where the pages that they touch first come to lie.
#pragma once

#include "host/pool/topology.h"

#include <cstddef>

namespace weft::host {

enum class Pinning : uint8_t { None, Node, Core };

/// The CPUs that each thread of a pool may use. Empty if threads are left to the scheduler.
using Placement = std::vector<std::vector<uint32_t>>;

/// Spreads `threads` evenly over `cpus`, which are as `locateCpus` returns them. Neighbouring threads, which
/// work on neighbouring memory, share a node.
Placement placeThreads(std::span<const Cpu> cpus, uint32_t threads, Pinning pinning);
/// As WEFT_PIN asks: by node unless it says otherwise.
Placement placeThreadsOnHost(std::span<const uint32_t> cpus, uint32_t threads);

/// Copies to fresh memory, each part from the CPUs of the thread that is likely to work on it.
void copyByFirstTouch(std::byte* target, const std::byte* source, size_t size, const Placement& placement);

} // namespace weft::host
