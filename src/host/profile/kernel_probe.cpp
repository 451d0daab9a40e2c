#include "host/profile/kernel_probe.h"

#include "base/os/fork_safe_mutex.h"

namespace weft::host {
namespace {

/// A sample costs up to 20 µs in a virtual machine. So the kernel's time between two starts at this, and
/// doubles as they gather.
constexpr uint64_t firstPeriod = 80'000;
constexpr uint64_t samplesPerDoubling = 100;
constexpr uint64_t mostDoublings = 6;
/// Starting the timer takes a good part of this.
constexpr uint64_t shortestInterval = 25'000;

/// In a launch of so few, a thread may get only one.
constexpr uint64_t fewBoxes = 16;

/// A variant gets a twin if it takes this long, and these shares of its kernel's time and of all kernels'.
constexpr uint64_t leastTwinNanoseconds = 300'000;
constexpr uint64_t shareOfKernel = 4;
constexpr uint64_t shareOfAll = 25;
/// Building twins may take this long, and then half as long as the process has otherwise run.
constexpr uint64_t freeBuildNanoseconds = 250'000'000;

std::atomic<uint64_t> allKernels = 0;
std::atomic<uint64_t> allTwinBuilds = 0;
const uint64_t loadTime = monotonicTime();

void examineBuffers(const ArgumentBlock& arguments, const image::KernelCode& code, profile::Entry& entry) {
  auto isOnlyRead = [&](const ArgumentBlock::Use& use) {
    return std::ranges::binary_search(code.tuning.readArguments, use.index);
  };
  for (const ArgumentBlock::Use& use : arguments.buffers()) {
    const Buffer& own = *use.buffer;
    bool isRepeated = false;
    for (const ArgumentBlock::Use* earlier = arguments.buffers().data(); earlier != &use; ++earlier) {
      const Buffer& other = *earlier->buffer;
      if (!std::less()(other.data(), own.data() + own.size()) ||
          !std::less()(own.data(), other.data() + other.size()))
        continue;
      isRepeated = true;
      entry.overlaps |= !isOnlyRead(use) || !isOnlyRead(*earlier);
    }
    if (!isRepeated) entry.footprint += own.size();
  }
}

} // namespace

const profile::Sheet& KernelProbe::sheetFor(const LoadedKernel& code, const abi::Launch& launch,
                                            uint32_t threads) {
  std::unique_lock lock(forkSafeMutex<KernelProbe>());
  if (last_.entry == code.entry && last_.localSize == launch.enqueuedLocalSize) return *last_.sheet;
  lock.unlock();
  profile::Commands launches = profile::launchesOf(code.code, code.variant, launch);
  launches.threads = threads;
  launches.program = image::profile::identityOf(*source_.binary);
  const profile::Sheet& sheet = profile::sheetFor(std::move(launches));
  lock.lock();
  last_ = {code.entry, launch.enqueuedLocalSize, &sheet};
  return sheet;
}

CodeProbe* KernelProbe::probeFor(const LoadedKernel& code) try {
  std::lock_guard lock(forkSafeMutex<CodeProbe>());
  return &codes_.try_emplace(code.variant, code, source_, general_).first->second;
} catch (const std::bad_alloc&) {
  return nullptr;
}

uint64_t KernelProbe::period() const {
  return firstPeriod << std::min(samples_ / samplesPerDoubling, mostDoublings);
}

bool KernelProbe::shouldWatch(uint64_t nanoseconds) {
  uint64_t unwatched = unwatched_ += nanoseconds;
  if (nanoseconds != 0 && unwatched < period()) return false;
  unwatched_ = 0;
  return true;
}

void KernelProbe::addTime(uint64_t nanoseconds) {
  nanoseconds_ += nanoseconds;
  allKernels += nanoseconds;
}

void KernelProbe::considerTwin(CodeProbe& code, uint64_t items) {
  uint64_t worth = std::max(code.nanoseconds(), code.nanosecondsFor(items));
  uint64_t start = monotonicTime();
  uint64_t waited = allTwinBuilds;
  if (worth < leastTwinNanoseconds || worth < nanoseconds_ / shareOfKernel ||
      worth < allKernels / shareOfAll || waited + waited / 2 > freeBuildNanoseconds + (start - loadTime) / 2)
    return;
  code.obtainTwin();
  // Threads that wait together count once.
  allTwinBuilds = std::max(allTwinBuilds.load(), waited + monotonicTime() - start);
}

void ProbedLaunch::Shift::begin(uint64_t expected) {
  isWatched_ = profile::depth() >= profile::Depth::Lines && launch_.probe_->shouldWatch(expected);
  expected_ = expected;
  if (isWatched_) faults_ = pageFaults();
}

void ProbedLaunch::Shift::end() {
  uint64_t start = monotonicTime();
  sampler_.reset();
  launch_.faults_ += pageFaults() - faults_;
  uint64_t own = paused_ + monotonicTime() - start;
  for (uint64_t known = launch_.paused_; known < own && !launch_.paused_.compare_exchange_weak(known, own);) {
  }
}

void ProbedLaunch::Shift::startSampling() {
  sampler_.reset();
  sampleCost_ = Sampler::cost();
  period_ = launch_.probe_->period();
  // A brief shift stands for all since the last that was watched, and so should get a sample.
  interval_ = expected_ == 0 ? period_ : std::clamp(expected_, shortestInterval, period_);
  weight_ = expected_ == 0 || expected_ >= period_ ? period_ : period_ * interval_ / expected_;
  // The clock's low digits put the first sample anywhere in an interval.
  sampler_.emplace(
      1 + monotonicTime() * 7919 % interval_, interval_,
      [](void* context, uintptr_t instruction, uint32_t intervals) {
        auto& shift = *static_cast<Shift*>(context);
        shift.interrupted_ += shift.sampleCost_;
        const CodeProbe* probe = shift.sampled_;
        if (probe && probe->addSample(instruction, intervals * shift.weight_ / 1000))
          shift.launch_.probe_->addSample();
      },
      this);
}

void ProbedLaunch::Shift::runWatched(const LoadedKernel& code, const void* arguments,
                                     const abi::Launch& launch, const abi::GroupRange& box,
                                     KernelMemory memory) {
  uint64_t start = monotonicTime();
  KernelProbe& kernel = *launch_.probe_;
  if (code_ != &code || (probe_ && probe_->lacksTwin())) {
    uint64_t faults = pageFaults();
    if (std::exchange(code_, &code) != &code) probe_ = kernel.probeFor(code);
    if (probe_ && probe_->lacksTwin()) kernel.considerTwin(*probe_, itemCount(launch.globalSize));
    faults_ += pageFaults() - faults;
  }
  if (period_ != kernel.period()) startSampling();
  // A counted box is taken to cost what the one before it did. Where there are too few, the mean must do.
  uint64_t items = itemsIn(box);
  bool hasMeasure = lastItems_ != 0 || items * fewBoxes >= itemCount(launch.globalSize);
  abi::KernelEntry twin = probe_ && hasMeasure ? probe_->claimTwin() : nullptr;
  uint64_t entered = monotonicTime();
  interrupted_ = 0;
  sampled_ = twin ? nullptr : probe_;
  (twin ? twin : code.entry)(arguments, &launch, &box, memory.localMemory, memory.workspace);
  sampled_ = nullptr;
  uint64_t lost = interrupted_;
  uint64_t taken = monotonicTime() - entered;
  taken -= std::min(lost, taken);
  if (twin) {
    probe_->addCountedBox(items, taken);
    taken = std::min(taken,
                     lastItems_ != 0 ? lastNanoseconds_ * items / lastItems_ : probe_->nanosecondsFor(items));
  } else if (probe_) {
    lastItems_ = items;
    lastNanoseconds_ = taken;
    probe_->addBox(items, taken, taken * weight_ / interval_);
    kernel.addTime(taken * weight_ / interval_);
  }
  paused_ += monotonicTime() - start - taken;
}

void ProbedLaunch::account(profile::Entry& entry, const LoadedKernel& code, const abi::Launch& launch,
                           const ArgumentBlock& arguments, uint32_t threads, uint64_t busy) const {
  entry = {.sheet = &probe_->sheetFor(code, launch, threads),
           .size = itemCount(launch.globalSize),
           .groups = itemCount(launch.groupCount),
           .busy = busy,
           .faults = faults_,
           .paused = paused_,
           .shortest = busy / threads};
  if (profile::depth() >= profile::Depth::Lines) examineBuffers(arguments, code.code, entry);
}

} // namespace weft::host
