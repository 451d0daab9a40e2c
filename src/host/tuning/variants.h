// The code of one kernel that is specialised on facts about its launches.
#pragma once

#include "host/profile/kernel_probe.h"
#include "host/tuning/tuner.h"

#include <atomic>
#include <map>

namespace weft::host {

/// For what a CPU's tuner gives back.
inline const LoadedKernel& asLoaded(const Runnable& code) { return static_cast<const LoadedKernel&>(code); }

/// What is to run a launch.
struct Selection {
  const LoadedKernel* code;
  /// If these are set, better code may be known when the launch starts, or turn up while it runs.
  Tuner* tuner = nullptr;
  Contest* contest = nullptr;
};

/// A launch waits for a variant only if it cannot run without one, would leave most lanes idle, or has
/// relaxed maths. One that the image holds is used at once. All others are the tuner's business.
class Variants {
public:
  /// `library` is that of `image`, and must outlive this. `general` is its code, or takes the place of that.
  Variants(const image::Image& image, VariantSource source, const NativeLibrary& library,
           LoadedKernel general);

  const LoadedKernel& general() const { return general_; }
  /// Null unless there is a profile.
  KernelProbe* probe() const { return probe_.get(); }

  /// Loads what the image and the cache have for the kernel, the first time that it is called.
  void recall();

  const LoadedKernel& withoutTuning(const Kernel& kernel, const NdRange& range);

  /// All of the image's code that may run the launch, with another one first at each call.
  std::vector<const LoadedKernel*> allFor(const Kernel& kernel, const NdRange& range);

  /// For a launch that is expected to take `nanoseconds` of one thread's time, or 0 if that is not known.
  Selection select(const Kernel& kernel, const NdRange& range, uint64_t nanoseconds);

  /// For a launch that stands for many brief ones, which take `nanoseconds` together and are in no race.
  const LoadedKernel& review(const Kernel& kernel, const NdRange& range, uint64_t nanoseconds);

private:
  struct Entry {
    std::optional<LoadedVariant> loaded;
    std::string failure;
  };

  const Entry& await(const image::Variant& variant);

  VariantSource source_;
  const NativeLibrary& library_;
  LoadedKernel general_;
  std::unique_ptr<KernelProbe> probe_;
  /// The image's, last first.
  std::vector<image::Variant> stored_;
  /// Null if the kernel is not tuned.
  std::shared_ptr<Tuner> tuner_;
  std::atomic<bool> hasRecalled_ = false;
  std::atomic<uint32_t> briefLaunches_ = 0;
  /// What the last review that found a winner has found.
  std::atomic<const LoadedKernel*> recentWinner_ = nullptr;
  std::atomic<uint32_t> turns_ = 0;
  Mutex mutex_;
  std::map<image::Variant, Entry> entries_;
};

} // namespace weft::host
