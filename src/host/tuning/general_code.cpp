#include "host/tuning/general_code.h"

#include "base/cache/cache_folder.h"
#include "base/cache/sealed_files.h"
#include "base/os/process.h"
#include "host/tuning/build_queue.h"
#include "host/tuning/effort.h"
#include "image/native_target.h"
#include "runtime/build/specialise.h"
#include "runtime/objects/error.h"

namespace weft::host {
namespace {

/// Deferred code runs about so many instructions in a twentieth of a millisecond.
constexpr uint64_t mostDeferredWork = 200'000;
/// Code on a launch's facts is faster, and quicker to build. A kernel whose facts change more often than this
/// gets code for any launch.
constexpr size_t mostKindsOfLaunch = 2;
/// A program's only kernel is about to be launched. One that takes this much is optimised meanwhile,
/// unless it has the formats of image objects to wait for.
constexpr uint64_t leastEffortAhead = 100'000;

/// While such a build runs, its state is the id of the process, which a child of a fork does not wait for.
constexpr int32_t notBegun = 0;
constexpr int32_t notNeeded = -1;

class BuildAhead final : public BackgroundBuild {
public:
  BuildAhead(VariantSource source, std::shared_ptr<std::atomic<int32_t>> state)
      : source_(std::move(source)), state_(std::move(state)) {}

  uint64_t priority() const override { return UINT64_MAX; }
  /// The cache takes the result. This is no tuning, and so takes none of its time.
  void run() override {
    if (int32_t expected = notBegun; !state_->compare_exchange_strong(expected, processId())) return;
    try {
      specialise(*source_.binary, {{}, source_.kernel, source_.target}, Urgency::Background);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the first launch tries again.
    }
    *state_ = notNeeded;
    futexWake(*state_);
  }

private:
  VariantSource source_;
  std::shared_ptr<std::atomic<int32_t>> state_;
};

LoadedKernel asGeneral(LoadedKernel kernel) {
  // Its variants must keep the size too.
  kernel.code.tuning.gainsFromLocalSize |= kernel.variant.localSize[0] != 0;
  return kernel;
}

} // namespace

GeneralCode::Optimised::Optimised(const image::NativeCode& code, const VariantSource& source,
                                  const NativeLibrary& library)
    : loaded(code, library, source.kernel), variants({}, source, library, asGeneral(loaded.kernel)) {}

GeneralCode::GeneralCode(const image::Image& image, VariantSource source, const NativeLibrary& library)
    : source_(std::move(source)), library_(library),
      first_(image, source_, library, library.kernel(source_.kernel)),
      suitsBuildAhead_(image.kernels.size() == 1 && ofImage().cpu.effort >= leastEffortAhead &&
                       (ofImage().hasRelaxedMaths || !image.kernels.front().takesImages())) {
  if (!ofImage().cpu.isDeferred) borrowEffort(ofImage().cpu.effort);
}

void GeneralCode::recall() {
  first_.recall();
  if (!ofImage().cpu.isDeferred) return;
  std::lock_guard lock(mutex_);
  if (std::exchange(hasRecalled_, true)) return;
  asked_ = image::decodeSearches(readSealed(cacheFolder(), source_.recordName("deferred")).value_or(""));
  for (const image::Search& search : asked_) load(search.facts, Urgency::OnlyIfCached);
  if (!asked_.empty() || !suitsBuildAhead_ || !compilerIsAvailable()) return;
  remember({});
  ahead_ = std::make_shared<std::atomic<int32_t>>(notBegun);
  queueBuild(std::make_unique<BuildAhead>(source_, ahead_));
}

Variants& GeneralCode::choose(const Kernel& kernel, const NdRange& range) {
  const image::KernelCode& code = ofImage();
  std::lock_guard lock(mutex_);
  // Relaxed maths may round otherwise in other code, so all of its launches start from the same.
  if (!code.cpu.isDeferred || code.hasRelaxedMaths) return settle();
  for (Optimised& known : optimised_)
    if (const LoadedKernel& own = known.variants.general();
        LaunchFacts(kernel, range, own.code).satisfy(own.variant))
      return known.variants;
  uint64_t items = itemCount(range.globalSize);
  if (code.cpu.boundedLength != 0 && items <= mostDeferredWork) {
    work_ += items * code.cpu.boundedLength;
    if (work_ <= mostDeferredWork) return first_;
  }
  LaunchFacts launch(kernel, range, code);
  image::Variant facts{.imageFormats = launch.imageFormats()};
  facts.distinctBuffers = code.tuning.allowsDistinctBuffers && launch.areDistinct();
  if (!code.cpu.fusesGroups && range.isUniform()) std::ranges::copy(range.localSize, facts.localSize.begin());
  return obtain(facts, range);
}

Variants& GeneralCode::forAnyLocalSize(const Kernel& kernel, const NdRange& range) {
  if (Variants* settled = settled_.load(std::memory_order_acquire)) return *settled;
  const image::KernelCode& code = ofImage();
  image::Variant facts{.imageFormats = LaunchFacts(kernel, range, code).imageFormats()};
  std::lock_guard lock(mutex_);
  if (!code.cpu.isDeferred || code.hasRelaxedMaths || facts.imageFormats.empty()) return settle();
  Variants* known = find(facts);
  return known ? *known : obtain(facts, range);
}

Variants& GeneralCode::obtain(const image::Variant& facts, const NdRange& range) {
  bool wantsGeneral = optimised_.size() >= mostKindsOfLaunch || range.needsWideIds() ||
                      std::ranges::count(asked_, image::Variant(), &image::Search::facts) != 0;
  Variants* built = wantsGeneral ? nullptr : load(facts, Urgency::Awaited);
  return built ? *built : settle();
}

Variants& GeneralCode::optimised() {
  std::lock_guard lock(mutex_);
  return settle();
}

Variants& GeneralCode::settle() {
  if (settled_) return *settled_;
  if (int32_t expected = notBegun; ahead_ && !ahead_->compare_exchange_strong(expected, notNeeded))
    while (*ahead_ == processId()) futexWait(*ahead_, processId());
  Variants* general = nullptr;
  if (ofImage().cpu.isDeferred)
    general = load({}, Urgency::Awaited);
  else
    repayEffort(ofImage().cpu.effort);
  settled_ = general ? general : &first_;
  return *settled_;
}

Variants* GeneralCode::find(const image::Variant& facts) {
  for (Optimised& known : optimised_)
    if (known.variants.general().variant == facts) return &known.variants;
  return nullptr;
}

Variants* GeneralCode::load(const image::Variant& facts, Urgency urgency) try {
  if (Variants* known = find(facts)) return known;
  CodeWanted wanted{facts, source_.kernel, source_.target};
  Specialised built = specialise(*source_.binary, wanted, urgency);
  const image::NativeCode* code = findCode(built.image, wanted, image::runsOnHost);
  if (!code) return nullptr;
  // The application may have been told these of the image's code.
  const image::KernelCode& own = code->kernels.front();
  if (own.localBytes > ofImage().localBytes ||
      (!facts.localSize[0] && own.maxWorkGroupSize < ofImage().maxWorkGroupSize))
    return nullptr;
  remember(facts);
  Variants& variants = optimised_.emplace_back(*code, source_, library_).variants;
  variants.recall();
  return &variants;
} catch (const Error&) {
  // The image's code is slower, but right.
  return nullptr;
}

void GeneralCode::remember(const image::Variant& facts) {
  if (std::ranges::count(asked_, facts, &image::Search::facts) != 0) return;
  asked_.emplace_back().facts = facts;
  writeSealed(cacheFolder(), source_.recordName("deferred"), encode(asked_));
}

} // namespace weft::host
