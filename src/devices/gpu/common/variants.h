// Which code of a kernel runs a launch on a GPU.
#pragma once

#include "devices/gpu/common/module.h"
#include "host/tuning/tuner.h"

#include <map>

namespace weft::gpu {

struct Selection {
  const LoadedKernel* code;
  /// If this is set, the launch is to be timed for it.
  host::Contest* contest = nullptr;
  /// What runs unless the tuner has better.
  const LoadedKernel* untuned = nullptr;
  /// The launches that the time stands for.
  uint32_t weight = 1;
  /// In a race, one more than the number that it shares with the other half of its pair.
  uint32_t pair = 0;
};

/// A launch waits for a variant if it cannot run without one. One that the image holds is used at once. All
/// others are the tuner's business, and its races are between whole launches.
class Variants {
public:
  Variants(const image::Image& image, host::VariantSource source, LoadedKernel general);

  const LoadedKernel& general() const { return general_; }
  /// Loads what the cache has for the kernel, the first time that it is called.
  void recall();

  Selection select(const Kernel& kernel, const NdRange& range);
  /// For a launch whose selection has a contest.
  void addTime(const Selection& selection, uint64_t items, uint64_t nanoseconds);

private:
  const LoadedKernel& await(const image::Variant& variant);
  void enterRace(Selection& selection, const host::Tuner::Field& field);

  host::VariantSource source_;
  LoadedKernel general_;
  /// The image's, last first.
  std::vector<image::Variant> stored_;
  /// Null if the kernel is not tuned.
  std::shared_ptr<host::Tuner> tuner_;
  std::atomic<bool> hasRecalled_ = false;
  std::atomic<uint64_t> launches_ = 0;

  Mutex mutex_;
  std::map<image::Variant, LoadedKernel> awaited_;
  /// For each contest, the side that its next launch takes, if that is the second of a pair.
  std::map<const host::Contest*, std::pair<uint32_t, bool>> openPairs_;
  uint32_t pairs_ = 0;
  /// About how many more pairs have been selected than times have come in.
  uint32_t pairsAhead_ = 0;
  std::minstd_rand coin_{static_cast<uint32_t>(monotonicTime())};
};

} // namespace weft::gpu
