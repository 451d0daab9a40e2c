#pragma once

#include <span>

namespace weft {

constexpr const char* schedulerThreadName = "weft-fibres";

/// Whether every thread of the process, but the scheduler's, sleeps until another of its threads wakes it.
/// The threads with the ids in `known` are taken to.
bool allThreadsAreStuck(std::span<const int> known);

/// Whether the application handles a signal by which another process or a timer may tell it to go on.
bool handlesSignals();

/// Whether another process may write to some of this one's memory.
bool sharesMemory();

} // namespace weft
