#include "host/tuning/general_code.h"

#include "host/tuning/effort.h"
#include "image/native_target.h"
#include "runtime/build/specialise.h"
#include "runtime/objects/error.h"

namespace weft::host {
namespace {

/// Deferred code runs about so many instructions in a twentieth of a millisecond.
constexpr uint64_t mostDeferredWork = 200'000;

} // namespace

GeneralCode::GeneralCode(const image::Image& image, VariantSource source, const NativeLibrary& library)
    : source_(std::move(source)), library_(library), first_(image, source_, library, library.kernel(source_.kernel)) {
  borrowEffort(ofImage().cpu.effort);
}

void GeneralCode::recall() {
  first_.recall();
  if (!ofImage().cpu.isDeferred) return;
  std::lock_guard lock(mutex_);
  if (!std::exchange(hasRecalled_, true)) load(Urgency::OnlyIfCached);
}

Variants& GeneralCode::forFirstLaunches(uint64_t items) {
  const image::KernelCode& code = ofImage();
  // Relaxed maths may round otherwise once it is optimised, so its first launch must not differ from the rest.
  if (code.cpu.isDeferred && !code.hasRelaxedMaths && code.cpu.boundedLength != 0 && items <= mostDeferredWork) {
    std::lock_guard lock(mutex_);
    if (!second_ && (work_ += items * code.cpu.boundedLength) <= mostDeferredWork) return first_;
  }
  return optimised();
}

Variants& GeneralCode::optimised() {
  std::lock_guard lock(mutex_);
  if (settled_) return *settled_;
  repayEffort(ofImage().cpu.effort);
  if (ofImage().cpu.isDeferred) load(Urgency::Awaited);
  settled_ = second_ ? &*second_ : &first_;
  return *settled_;
}

void GeneralCode::load(Urgency urgency) try {
  if (second_) return;
  CodeWanted wanted{{}, source_.kernel, source_.target};
  Specialised built = specialise(*source_.binary, wanted, urgency);
  const image::NativeCode* code = findCode(built.image, wanted, image::runsOnHost);
  if (!code) return;
  const LoadedKernel& kernel = loaded_.emplace(*code, library_, source_.kernel).kernel;
  // The application may have been told these of the image's code.
  if (kernel.code.maxWorkGroupSize >= ofImage().maxWorkGroupSize && kernel.code.localBytes <= ofImage().localBytes)
    second_.emplace(built.image, source_, library_, kernel).recall();
} catch (const Error&) {
  // The image's code is slower, but right.
  return;
}

} // namespace weft::host
