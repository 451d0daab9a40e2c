// What launches on the pool add to a profile.
#pragma once

#include "base/os/sampler.h"
#include "host/launch/launch.h"
#include "host/profile/code_probe.h"
#include "runtime/objects/argument_block.h"

#include <map>

namespace weft::host {

/// Measures a kernel with all of its variants. Any thread may call each function.
class KernelProbe {
public:
  /// `general` must outlive this.
  KernelProbe(VariantSource source, const NativeLibrary& general)
      : source_(std::move(source)), general_(general) {}

  const profile::Sheet& sheetFor(const LoadedKernel& code, const abi::Launch& launch, uint32_t threads);
  /// Null if memory is short.
  CodeProbe* probeFor(const LoadedKernel& code);

  /// The kernel's time from one sample to the next.
  uint64_t period() const;
  /// Whether a shift of about so long, or of an unknown time if zero, should be sampled and counted.
  bool shouldWatch(uint64_t nanoseconds);
  void addSample() { ++samples_; }
  void addTime(uint64_t nanoseconds);
  /// Builds the twin of `code` if that variant matters, with a launch of `items` under way, and if profiling
  /// has not waited too long for others.
  void considerTwin(CodeProbe& code, uint64_t items);

private:
  struct Known {
    abi::KernelEntry entry;
    Extent localSize;
    const profile::Sheet* sheet;
  };

  VariantSource source_;
  const NativeLibrary& general_;
  /// The latest launch's.
  Known last_{};
  std::map<image::Variant, CodeProbe> codes_;
  std::atomic<uint64_t> nanoseconds_ = 0;
  std::atomic<uint64_t> unwatched_ = 0;
  std::atomic<uint64_t> samples_ = 0;
};

/// One launch. Without a probe it measures nothing.
class ProbedLaunch {
public:
  explicit ProbedLaunch(KernelProbe* probe) : probe_(probe) {}

  /// One thread's part in it.
  class Shift {
  public:
    /// `expected` is how long the thread will work, or zero if that is not known.
    Shift(ProbedLaunch& launch, uint64_t expected) : launch_(launch) {
      if (launch.probe_) begin(expected);
    }
    Shift(const Shift&) = delete;
    ~Shift() {
      if (isWatched_) end();
    }

    void run(const LoadedKernel& code, const void* arguments, const abi::Launch& launch,
             const abi::GroupRange& box, KernelMemory memory) {
      if (isWatched_) return runWatched(code, arguments, launch, box, memory);
      code.entry(arguments, &launch, &box, memory.localMemory, memory.workspace);
    }
    /// A clock that stands still for what profiling adds, so that tuning does not see it.
    uint64_t now() const { return monotonicTime() - paused_; }

  private:
    void begin(uint64_t expected);
    void end();
    void runWatched(const LoadedKernel& code, const void* arguments, const abi::Launch& launch,
                    const abi::GroupRange& box, KernelMemory memory);
    void startSampling();

    ProbedLaunch& launch_;
    bool isWatched_ = false;
    uint64_t expected_ = 0;
    uint64_t paused_ = 0;
    uint64_t faults_ = 0;
    /// The timer was started for this period, with this interval. A sample then stands for `weight_`.
    uint64_t period_ = 0;
    uint64_t interval_ = 0;
    uint64_t weight_ = 0;
    /// Of the last box that was not counted.
    uint64_t lastItems_ = 0;
    uint64_t lastNanoseconds_ = 0;
    uint64_t sampleCost_ = 0;
    /// What samples have taken from the present box.
    std::atomic<uint64_t> interrupted_ = 0;
    const LoadedKernel* code_ = nullptr;
    CodeProbe* probe_ = nullptr;
    /// Set while the variant's own code runs.
    std::atomic<const CodeProbe*> sampled_ = nullptr;
    std::optional<Sampler> sampler_;
  };

  /// For `Job::account`.
  void account(profile::Entry& entry, const LoadedKernel& code, const abi::Launch& launch,
               const ArgumentBlock& arguments, uint32_t threads, uint64_t busy) const;

private:
  KernelProbe* probe_;
  /// The longest of any thread's.
  std::atomic<uint64_t> paused_ = 0;
  std::atomic<uint64_t> faults_ = 0;
};

} // namespace weft::host
