#pragma once

#include "host/tuning/variants.h"

namespace weft::host {

/// A kernel's general code, with its variants. If the image's code is deferred, the optimised code takes its place
/// at the first launch that is not sure to be brief. That launch waits. Without a compiler, the image's code stays.
class GeneralCode {
public:
  /// `library` is that of `image`, and must outlive this.
  GeneralCode(const image::Image& image, VariantSource source, const NativeLibrary& library);

  /// Its limits and its local memory hold for any later code too.
  const image::KernelCode& ofImage() const { return first_.general().code; }

  /// Loads what the image and the cache have for the kernel, the first time that it is called.
  void recall();

  Variants& optimised();
  Variants& forLaunch(uint64_t items) {
    Variants* settled = settled_.load(std::memory_order_acquire);
    return settled ? *settled : forFirstLaunches(items);
  }

private:
  Variants& forFirstLaunches(uint64_t items);
  /// Requires the lock.
  void load(Urgency urgency);

  VariantSource source_;
  const NativeLibrary& library_;
  Variants first_;
  /// Set once the kernel has been used, and has the code that it will keep.
  std::atomic<Variants*> settled_ = nullptr;
  Mutex mutex_;
  bool hasRecalled_ = false;
  /// The instructions that deferred code may have run.
  uint64_t work_ = 0;
  std::optional<LoadedVariant> loaded_;
  std::optional<Variants> second_;
};

} // namespace weft::host
