#include "host/tuning/effort.h"

#include "base/limits.h"
#include "base/os/process.h"
#include "host/pool/thread_pool.h"

#include <algorithm>

namespace weft::host {
namespace {

/// A build spreads over the threads, so the wait is about the same on any machine.
constexpr uint64_t effortPerThread = 250'000;

std::atomic<uint64_t> borrowed = 0;

} // namespace

uint64_t optimisingAllowance() {
  std::string wanted = environmentVariable("WEFT_DEFER");
  if (wanted == "0") return 0;
  uint64_t whole =
      wanted == "1" ? 1 : effortPerThread * std::clamp(ThreadPool::root().size(), 2U, limits::buildThreads);
  return whole - std::min(borrowed.load(), whole - 1);
}

void borrowEffort(uint64_t effort) { borrowed += effort; }
void repayEffort(uint64_t effort) { borrowed -= effort; }

} // namespace weft::host
