#include "host/tuning/variants.h"

#include "host/code/native_code.h"
#include "host/tuning/mode.h"
#include "image/native_target.h"
#include "image/variant_policy.h"
#include "runtime/objects/error.h"

#include <ranges>

namespace weft::host {
namespace {

/// Asking the tuner would be felt in a launch shorter than this, so only one in many does. A prime, so that
/// the launches of a cycle all get their turn.
constexpr uint64_t briefNanoseconds = 5'000;
constexpr uint32_t launchesPerReview = 61;

constexpr Pace cpuPace{.budget = cpuBudget,
                       .leastBuildNanoseconds = 15'000'000,
                       .buildNanosecondsPerInstruction = 40'000,
                       .hotNanoseconds = image::hotMilliseconds * 1'000'000,
                       .timePerVariant = 0.5,
                       .timePerSureVariant = 1,
                       // Most other schedules lose, and a build takes a core from the kernel.
                       .timePerAlternative = 6,
                       .loadsSlowly = false,
                       .awaitedNanoseconds = 0};

TuningTarget cpuTarget(const NativeLibrary& general, const std::string& kernel) {
  return {cpuPace, image::runsOnHost, [&general, kernel](const image::NativeCode& code) {
            auto loaded = std::make_shared<LoadedVariant>(code, general, kernel);
            return std::shared_ptr<const Runnable>(loaded, &loaded->kernel);
          }};
}

} // namespace

Variants::Variants(const image::Image& image, VariantSource source, const NativeLibrary& library,
                   LoadedKernel general)
    : source_(std::move(source)), library_(library), general_(std::move(general)) {
  if (profile::depth() != profile::Depth::Off) probe_ = std::make_unique<KernelProbe>(source_, library);
  // Each variant of checked code would tell its findings again.
  if (general_.variant.isChecked) return;
  if (image::isTunable(general_.code) && tuningMode() != TuningMode::Mix)
    tuner_ = std::make_shared<Tuner>(source_, cpuTarget(library, source_.kernel), general_);
  for (const image::NativeCode& native : std::views::reverse(image.natives))
    if (native.variant != general_.variant && !native.variant.isChecked &&
        std::ranges::count(native.kernels, source_.kernel, &image::KernelCode::name) != 0 &&
        image::exactTarget(native) == source_.target)
      stored_.push_back(native.variant);
}

void Variants::recall() {
  if (hasRecalled_.exchange(true)) return;
  if (!stored_.empty()) await(stored_.front());
  if (tuner_ && tuner_->recall()) briefLaunches_ = launchesPerReview - 1;
}

Selection Variants::select(const Kernel& kernel, const NdRange& range, uint64_t nanoseconds) {
  if (!tuner_) return {&withoutTuning(kernel, range)};
  LaunchFacts facts(kernel, range, general_.code);
  if (nanoseconds == 0 || nanoseconds >= briefNanoseconds) {
    const Runnable* code = &withoutTuning(kernel, range);
    Contest* contest = tuner_->enter(facts, itemCount(range.globalSize), code);
    return {&asLoaded(*code), contest ? tuner_.get() : nullptr, contest};
  }
  // Threads may lose each other's counts, which only puts off a review.
  uint32_t count = briefLaunches_.load(std::memory_order_relaxed) + 1;
  briefLaunches_.store(count % launchesPerReview, std::memory_order_relaxed);
  if (count == launchesPerReview) return {&review(kernel, range, nanoseconds * launchesPerReview)};
  const LoadedKernel* recent = recentWinner_.load(std::memory_order_acquire);
  return {recent && facts.satisfy(recent->variant) ? recent : &withoutTuning(kernel, range)};
}

const LoadedKernel& Variants::review(const Kernel& kernel, const NdRange& range, uint64_t nanoseconds) {
  const LoadedKernel* untuned = &withoutTuning(kernel, range);
  const Runnable* code = untuned;
  if (Contest* contest =
          tuner_ ? tuner_->enter({kernel, range, general_.code}, itemCount(range.globalSize), code) : nullptr)
    code = &tuner_->review(*contest, *code, nanoseconds);
  if (code != untuned) recentWinner_.store(&asLoaded(*code), std::memory_order_release);
  return asLoaded(*code);
}

const LoadedKernel& Variants::withoutTuning(const Kernel& kernel, const NdRange& range) {
  LaunchFacts facts(kernel, range, general_.code);
  const LoadedKernel* best = &general_;
  for (const image::Variant& variant : stored_) {
    if (best != &general_ || !facts.satisfy(variant) || variant.wideIds != range.needsWideIds()) continue;
    if (const Entry& entry = await(variant); entry.loaded) best = &entry.loaded->kernel;
  }
  const image::KernelCode& code = best->code;
  bool isChecked = general_.variant.isChecked;
  size_t row = code.vectorDimension;
  bool isLarge = itemCount(range.globalSize) >= image::largeLaunchItems && !isChecked;
  bool hasShortRows = isLarge && code.vectorWidth > 1 && range.globalSize[row] < abi::narrowGroup;
  bool hasNarrowGroups = isLarge && code.tuning.gainsFromLocalSize &&
                         range.localSize[row] < std::min<uint64_t>(abi::narrowGroup, range.globalSize[row]) &&
                         range.isUniform();
  bool needsDistinct = !isChecked && general_.code.hasRelaxedMaths &&
                       general_.code.tuning.gainsFromDistinctBuffers && facts.areDistinct();
  if (!hasShortRows && !hasNarrowGroups && (!needsDistinct || best->variant.distinctBuffers) &&
      (!range.needsWideIds() || best->variant.wideIds))
    return *best;
  image::Variant needed = general_.variant;
  needed.wideIds |= range.needsWideIds();
  image::Variant wanted = needed;
  if (hasShortRows) wanted.globalSize[row] = range.globalSize[row];
  if (hasNarrowGroups) std::ranges::copy(range.localSize, wanted.localSize.begin());
  wanted.distinctBuffers =
      needsDistinct || (best->variant.distinctBuffers && best->variant.sameBuffers.empty());
  if (wanted == best->variant) return *best;
  if (const Entry& entry = await(wanted); entry.loaded) return entry.loaded->kernel;
  if (!needed.wideIds || best->variant.wideIds) return *best;
  const Entry& entry = await(needed);
  if (!entry.loaded) throw Error(CL_OUT_OF_RESOURCES, entry.failure);
  return entry.loaded->kernel;
}

std::vector<const LoadedKernel*> Variants::allFor(const Kernel& kernel, const NdRange& range) {
  std::vector codes{range.needsWideIds() ? &withoutTuning(kernel, range) : &general_};
  for (const image::Variant& variant : stored_)
    if (LaunchFacts(kernel, range, general_.code).satisfy(variant))
      if (const Entry& entry = await(variant); entry.loaded) codes.push_back(&entry.loaded->kernel);
  std::ranges::rotate(codes, codes.begin() + turns_++ % codes.size());
  return codes;
}

const Variants::Entry& Variants::await(const image::Variant& variant) {
  std::lock_guard lock(mutex_);
  auto [found, isNew] = entries_.try_emplace(variant);
  Entry& entry = found->second;
  if (!isNew) return entry;
  try {
    const std::string& binary = *source_.binary;
    entry.loaded.emplace(
        obtainNativeCode(Binary::parse(binary)->image, binary, {variant, source_.kernel, source_.target}),
        library_, source_.kernel);
  } catch (const std::exception& error) {
    entry.failure = error.what();
  }
  return entry;
}

} // namespace weft::host
