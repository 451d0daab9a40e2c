// The code of one kernel that is specialised on facts about its launches.
#pragma once

#include "devices/cpu/native_library.h"
#include "runtime/compiler.h"
#include "runtime/device.h"

#include <map>
#include <optional>

namespace weft::cpu {

/// The image's code for this CPU and `variant`, or else code built from its bitcode. It has `kernel`, or all
/// kernels if that is empty. `binary` is the serialised image. Throws an `Error` with the cause.
image::NativeCode obtainNativeCode(const image::Image& image, const std::string& binary,
                                   const image::Variant& variant, const std::string& kernel,
                                   Urgency urgency = Urgency::Awaited);

/// A launch waits for a variant only if it cannot run without one, or would leave most lanes idle. Others are
/// built in the background once the kernel has run for about as long as a build takes.
class Variants {
public:
  /// `binary` and `library` must outlive this.
  Variants(const std::string& binary, const NativeLibrary& library, const std::string& kernel)
      : binary_(binary), library_(library), general_(library.kernel(kernel)) {}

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
  LoadedKernel general_;
  std::atomic<uint64_t> spentNanoseconds_ = 0;
  Mutex mutex_;
  std::map<image::Variant, Entry> entries_;
};

} // namespace weft::cpu
