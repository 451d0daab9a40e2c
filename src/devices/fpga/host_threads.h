#pragma once

#include <span>

namespace weft::fpga {

constexpr const char* schedulerThreadName = "weft-fibres";

/// Whether every thread of the process, but the scheduler's, sleeps until another thread wakes it. The
/// threads with the ids in `known` are taken to.
bool allThreadsAreStuck(std::span<const int> known);

} // namespace weft::fpga
