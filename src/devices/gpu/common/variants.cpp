#include "devices/gpu/common/variants.h"

#include "base/os/exit_gate.h"
#include "host/tuning/mode.h"
#include "runtime/objects/error.h"

#include <cstring>
#include <ranges>

namespace weft::gpu {
namespace {

/// The host's cores are idle while a GPU works.
constinit host::BuildBudget gpuBudget{20'000'000'000, 2};

constexpr host::Pace gpuPace{.budget = gpuBudget,
                             .leastBuildNanoseconds = 40'000'000,
                             .buildNanosecondsPerInstruction = 100'000,
                             .hotNanoseconds = 10'000,
                             .timePerVariant = 1. / 10'000,
                             .timePerSureVariant = 0,
                             .timePerAlternative = 1. / 16,
                             .loadsSlowly = true,
                             .awaitedNanoseconds = 1'000'000'000};

/// No code makes a launch take less than this.
constexpr uint64_t overheadNanoseconds = 8'000;
/// Timing a launch delays the next. So apart from races, and after the first few, only one in many is timed.
/// That is a prime, so that the launches of a cycle all get their turn.
constexpr uint64_t launchesAllTimed = 4;
constexpr uint32_t launchesPerSample = 13;
constexpr uint32_t launchesPerLateSample = 509;
/// A kernel that runs less often would pay for a race and never see its end.
constexpr uint64_t launchesBeforeRaces = 64;
/// So that a slow challenger does not get half of a long queue.
constexpr uint32_t mostPairsAhead = 8;
constexpr uint32_t pairNumbers = 64;

const LoadedKernel* asLoaded(const host::Runnable* code) { return static_cast<const LoadedKernel*>(code); }

host::TuningTarget targetFor(const LoadedKernel& general) {
  return {gpuPace, rankOn(general.module->gpu()),
          [module = general.module, name = general.code.name,
           privateBytes = general.code.privateBytes](const image::NativeCode& code) {
            // The driver's compiler does not survive the exit handlers.
            ExitGate::Pass pass;
            require(pass.isValid(), CL_OUT_OF_RESOURCES);
            auto loaded = std::make_shared<const LoadedKernel>(module->variant(code, name));
            const auto& [x, y, z] = code.variant.localSize;
            require(loaded->code.maxWorkGroupSize >= uint64_t{x} * y * z, CL_OUT_OF_RESOURCES);
            // Code that spills seldom wins, and NVIDIA's driver has been seen to lose a register in it.
            require(loaded->code.privateBytes <= privateBytes, CL_OUT_OF_RESOURCES);
            return loaded;
          }};
}

image::Variant neededVariant(const Kernel& kernel, const NdRange& range) {
  image::Variant variant;
  variant.wideIds = range.needsWideIds();
  for (size_t i = 0; i < kernel.arguments().size(); ++i) {
    const image::KernelArgument& argument = kernel.info().arguments[i];
    if (argument.kind != image::ArgumentKind::Global && argument.kind != image::ArgumentKind::Constant)
      continue;
    // Only shared memory, or a buffer made from it, lies where the application says.
    Address address = 0;
    std::memcpy(&address, &kernel.values()[argument.offset], sizeof address);
    if (const Buffer* buffer = kernel.arguments()[i].buffer; buffer && !buffer->residence())
      address = reinterpret_cast<uintptr_t>(buffer->data());
    variant.hasUnalignedPointers |= address % abi::gpuPointerAlignment != 0;
  }
  return variant;
}

bool canRun(const host::Runnable* code, const NdRange& range) {
  return code && code->code.maxWorkGroupSize >= itemCount(range.localSize);
}

} // namespace

Variants::Variants(const image::Image& image, host::VariantSource source, LoadedKernel general)
    : source_(std::move(source)), general_(std::move(general)) {
  if (general_.code.tuning.instructionCount != 0 && host::tuningMode() != host::TuningMode::Mix)
    tuner_ = std::make_shared<host::Tuner>(source_, targetFor(general_), general_);
  for (const image::NativeCode& native : std::views::reverse(image.natives))
    if (native.variant != general_.variant && rankOn(general_.module->gpu())(native) != 0 &&
        std::ranges::count(native.kernels, source_.kernel, &image::KernelCode::name) != 0)
      stored_.push_back(native.variant);
}

void Variants::recall() {
  if (!tuner_ || hasRecalled_.exchange(true)) return;
  ExitGate::watch();
  tuner_->recall();
}

Selection Variants::select(const Kernel& kernel, const NdRange& range) {
  if (image::Variant needed = neededVariant(kernel, range); needed != image::Variant())
    return {&await(needed)};
  host::LaunchFacts facts(kernel, range, general_.code);
  auto stored = std::ranges::find_if(stored_, [&](const image::Variant& variant) {
    return !variant.wideIds && !variant.hasUnalignedPointers && facts.satisfy(variant) &&
           canRun(&await(variant), range);
  });
  const LoadedKernel& untuned = stored != stored_.end() ? await(*stored) : general_;
  if (!tuner_) return {&untuned};

  uint64_t items = itemCount(range.globalSize);
  const host::Runnable* leader = &untuned;
  host::Contest* contest = tuner_->enter(facts, items, leader);
  Selection selection{asLoaded(leader), contest, &untuned};
  if (contest) {
    uint64_t count = ++launches_;
    host::Tuner::Field field = count > launchesBeforeRaces
                                   ? tuner_->fieldOf(*contest, untuned, items)
                                   : host::Tuner::Field{&tuner_->review(*contest, untuned, 0)};
    selection.code = asLoaded(field.leader);
    if (canRun(field.challenger, range)) enterRace(selection, field);
    if (!selection.pair && count > launchesAllTimed) {
      selection.weight = count < launchesPerLateSample ? launchesPerSample : launchesPerLateSample;
      if (count % selection.weight != 0) selection.contest = nullptr;
    }
  }
  return canRun(selection.code, range) ? selection : Selection{&untuned};
}

void Variants::enterRace(Selection& selection, const host::Tuner::Field& field) {
  std::lock_guard lock(mutex_);
  auto open = openPairs_.find(selection.contest);
  bool isChallenger = false;
  if (open != openPairs_.end()) {
    std::tie(selection.pair, isChallenger) = open->second;
    openPairs_.erase(open);
  } else if (pairsAhead_ < mostPairsAhead) {
    ++pairsAhead_;
    selection.pair = 1 + pairs_++ % pairNumbers;
    isChallenger = std::bernoulli_distribution()(coin_);
    openPairs_[selection.contest] = {selection.pair, !isChallenger};
  }
  if (isChallenger) selection.code = asLoaded(field.challenger);
}

void Variants::addTime(const Selection& selection, uint64_t items, uint64_t nanoseconds) {
  gpuBudget.earn(nanoseconds * selection.weight);
  if (std::lock_guard lock(mutex_); pairsAhead_ != 0) --pairsAhead_;
  host::Tuner::Lap lap{selection.code, nanoseconds, items};
  if (selection.pair) {
    tuner_->nextCode(*selection.contest, *selection.untuned, selection.pair, lap,
                     [](const host::Runnable&) { return true; });
    return;
  }
  if (selection.weight == 1) tuner_->compareFirstLaunch(*selection.contest, *selection.untuned, lap);
  if (nanoseconds > overheadNanoseconds)
    tuner_->addTime(*selection.contest, (nanoseconds - overheadNanoseconds) * selection.weight);
}

const LoadedKernel& Variants::await(const image::Variant& variant) {
  std::lock_guard lock(mutex_);
  if (auto found = awaited_.find(variant); found != awaited_.end()) return found->second;
  const Module& module = *general_.module;
  const std::string& binary = *source_.binary;
  image::NativeCode code = obtainCode(module.gpu(), Binary::parse(binary)->image, binary,
                                      {variant, source_.kernel, source_.target});
  return awaited_.emplace(variant, module.variant(code, source_.kernel)).first->second;
}

} // namespace weft::gpu
