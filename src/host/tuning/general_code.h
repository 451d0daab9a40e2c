#pragma once

#include "host/tuning/variants.h"

#include <list>

namespace weft::host {

/// The code that a kernel's launches start from, with its variants. If the image's code is deferred, the
/// first launch that is not sure to be brief waits for optimised code. Without a compiler, the image's code
/// stays.
class GeneralCode {
public:
  /// `library` is that of `image`, and must outlive this.
  GeneralCode(const image::Image& image, VariantSource source, const NativeLibrary& library);

  /// Its limits and its local memory hold for any later code too.
  const image::KernelCode& ofImage() const { return first_.general().code; }

  /// Loads what the image and the cache have for the kernel, the first time that it is called.
  void recall();

  /// For any launch.
  Variants& optimised();
  Variants& forLaunch(const Kernel& kernel, const NdRange& range) {
    Variants* settled = settled_.load(std::memory_order_acquire);
    return settled ? *settled : choose(kernel, range);
  }
  /// Optimised code for a launch that has yet to be given its local size.
  Variants& forAnyLocalSize(const Kernel& kernel, const NdRange& range);

private:
  struct Optimised {
    Optimised(const image::NativeCode& code, const VariantSource& source, const NativeLibrary& library);

    LoadedVariant loaded;
    Variants variants;
  };

  Variants& choose(const Kernel& kernel, const NdRange& range);
  /// These require the lock. Null stands for code that cannot be had.
  Variants& settle();
  /// Code on `facts`, unless the kernel has had its share of those.
  Variants& obtain(const image::Variant& facts, const NdRange& range);
  Variants* find(const image::Variant& facts);
  Variants* load(const image::Variant& facts, Urgency urgency);
  void remember(const image::Variant& facts);

  VariantSource source_;
  const NativeLibrary& library_;
  Variants first_;
  bool suitsBuildAhead_;
  /// Set once the kernel has been used, and has code for any launch that it will keep.
  std::atomic<Variants*> settled_ = nullptr;
  Mutex mutex_;
  bool hasRecalled_ = false;
  /// The instructions that deferred code may have run.
  uint64_t work_ = 0;
  /// The facts of all the optimised code that has been asked for, here or in an earlier process.
  std::vector<image::Search> asked_;
  std::list<Optimised> optimised_;
  /// The state of a build in the background, if there is one.
  std::shared_ptr<std::atomic<int32_t>> ahead_;
};

} // namespace weft::host
