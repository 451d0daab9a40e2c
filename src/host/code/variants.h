// The code of one kernel that is specialised on facts about its launches.
#pragma once

#include "host/code/native_library.h"
#include "runtime/objects/device.h"

#include <map>
#include <optional>

namespace weft::host {

/// A launch waits for a variant only if it cannot run without one, would leave most lanes idle, or has
/// relaxed maths. Others are built in the background once the kernel has run for about as long as a build
/// takes.
class Variants {
public:
  /// `binary` and `library` must outlive this. Variants are built for `target`, which is that of `library`:
  /// other instructions, such as fused multiply-adds, would give other results.
  Variants(const std::string& binary, const NativeLibrary& library, std::string target,
           const std::string& kernel)
      : binary_(binary), library_(library), target_(std::move(target)), general_(library.kernel(kernel)) {}

  const LoadedKernel& general() const { return general_; }
  /// The best code there is for a launch that is expected to take `nanoseconds` of one thread's time.
  const LoadedKernel& select(const Kernel& kernel, const NdRange& range, uint64_t nanoseconds);

private:
  struct Order;
  struct Entry {
    std::shared_ptr<Order> order;
    std::optional<NativeLibrary> library;
    LoadedKernel kernel;
    std::string failure;
  };

  /// Null while the variant is being built, or if it cannot be.
  const LoadedKernel* obtain(const image::Variant& variant, bool waits, std::string* failure = nullptr);
  void load(Entry& entry);

  const std::string& binary_;
  const NativeLibrary& library_;
  std::string target_;
  LoadedKernel general_;
  std::atomic<uint64_t> spentNanoseconds_ = 0;
  Mutex mutex_;
  std::map<image::Variant, Entry> entries_;
};

} // namespace weft::host
