#include "devices/fpga/deadlock.h"

#include "base/os/other_threads.h"
#include "base/os/process.h"
#include "devices/fpga/design.h"
#include "host/pool/thread_pool.h"

#include <cstdlib>

namespace weft::fpga {
namespace {

constexpr uint64_t second = 1'000'000'000;
constexpr uint64_t betweenLooks = second / 20;
/// Threads are not seen all at one moment, so one look could miss that one is waking another.
constexpr int looksForCertainty = 3;
/// An autorun kernel that counts while it polls, as a timer does, gets this long to send something.
constexpr uint64_t autorunPatience = 3 * second;

uint64_t patience() {
  std::string seconds = environmentVariable("WEFT_DEADLOCK_SECONDS");
  return (seconds.empty() ? 60
                          : std::min<uint64_t>(std::strtoull(seconds.c_str(), nullptr, 10), UINT32_MAX)) *
         second;
}

std::string describe(const Fibre& fibre) {
  const Wait& wait = fibre.wait;
  if (wait.kind == Wait::Kind::Nothing) return {};
  std::string text =
      std::string("\n  ") + (fibre.isAutorun() ? "autorun kernel '" : "kernel '") + fibre.name() + "' ";
  if (wait.kind == Wait::Kind::Memory)
    text += "waits for memory to change";
  else
    text += std::string(wait.isPolling ? "keeps trying to " : "waits to ") +
            (wait.kind == Wait::Kind::Read ? "read " : "write ") + *wait.name;
  return text + fibre.design->placeOf(wait.site);
}

/// A signal's handler may wake a thread that waits for anything but a command, and it runs in the main
/// thread. A kernel may be waiting for another process to write to memory.
bool mayBeFreedFromOutside(const Stall& stall, std::span<const int> waiters) {
  return (std::ranges::count(waiters, processId()) == 0 && handlesSignals()) ||
         (stall.watchesMemory && sharesMemory());
}

} // namespace

DeadlockWatch::DeadlockWatch() : patience_(patience()) {}

std::string DeadlockWatch::look(std::span<const std::unique_ptr<Fibre>> fibres, uint64_t progress,
                                bool awaitsInput) {
  Stall stall{.isCertain = !awaitsInput};
  for (const std::unique_ptr<Fibre>& fibre : fibres) {
    stall.watchesMemory |= fibre->wait.kind == Wait::Kind::Memory;
    if (!fibre->wait.isPolling || fibre->repeatsItself()) continue;
    stall.isCertain &= fibre->isAutorun();
    stall.hasCountingAutorun = true;
  }
  std::string text = look(stall, progress);
  for (bool isAutorun : {false, true})
    for (const std::unique_ptr<Fibre>& fibre : fibres)
      if (!text.empty() && fibre->isAutorun() == isAutorun) text += describe(*fibre);
  return text;
}

std::string DeadlockWatch::look(const Stall& stall, uint64_t progress) {
  uint64_t now = monotonicTime();
  if (std::exchange(progress_, progress) != progress || host::ThreadPool::root().isBusy()) {
    stalledSince_ = lastLook_ = now;
    stuckLooks_ = 0;
  }
  if (now - lastLook_ < betweenLooks) return {};
  lastLook_ = now;

  bool isCertain = stall.isCertain && (!stall.hasCountingAutorun || now - stalledSince_ >= autorunPatience);
  stuckLooks_ = allThreadsAreStuck(waiters) ? stuckLooks_ + 1 : 0;
  isCertain = isCertain && stuckLooks_ >= looksForCertainty && !mayBeFreedFromOutside(stall, waiters);
  if (waiters.empty() && stuckLooks_ == 0) stalledSince_ = now;
  if (!isCertain && (patience_ == 0 || now - stalledSince_ < patience_)) return {};

  return isCertain ? "deadlock: no kernel can go on, and the host only waits"
                   : "deadlock: no packet has moved for " + std::to_string(patience_ / second) +
                         " s while the host waits (WEFT_DEADLOCK_SECONDS sets this limit)";
}

} // namespace weft::fpga
