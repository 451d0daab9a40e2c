#include "host/launch/launch.h"

#include "host/check/checker.h"
#include "host/launch/mixed_launch.h"
#include "host/launch/partition.h"
#include "host/launch/thread_state.h"
#include "host/launch/tuned_launch.h"
#include "host/pool/thread_pool.h"
#include "host/pool/work_ranges.h"
#include "host/tuning/build_budget.h"
#include "host/tuning/mode.h"
#include "runtime/objects/argument_block.h"
#include "runtime/objects/error.h"
#include "runtime/objects/event.h"
#include "runtime/objects/queue.h"
#include "runtime/trace/trace.h"

namespace weft::host {
namespace {

/// A launch with at most this many instructions is over before a thread that is awake could take it.
constexpr uint64_t instantInstructions = 16'384;
/// Handing out a box costs a cache miss, so boxes should last at least this long.
constexpr uint64_t boxNanoseconds = 5'000;
/// The last box to finish keeps the other threads idle for half of its time on average.
constexpr uint64_t boxesPerThread = 64;

class LaunchTask final : public Task, public Recycled<LaunchTask> {
public:
  LaunchTask(Counted& owner, const LoadedKernel& loaded, KernelProbe* probe, CostEstimate& cost,
             const Kernel& kernel, const NdRange& range, uint64_t expectedNanoseconds, uint32_t threads,
             bool isInstant)
      : isInstant_(isInstant), owner_(&owner), loaded_(loaded), cost_(cost), launch_(range.forKernels()),
        partition_(range.globalSize, range.localSize, loaded.code, wantedBoxes(expectedNanoseconds, threads),
                   threads),
        boxes_(partition_.size(), isSmall(expectedNanoseconds) ? 1 : threads),
        arguments_(kernel, loaded.code.localBytes), expected_(expectedNanoseconds), threads_(threads),
        probed_(probe) {
    if (loaded.variant.isChecked) checks_ = std::make_unique<LaunchChecks>(loaded, &kernel);
    setShape(partition_.size(), isSmall(expectedNanoseconds));
  }

private:
  bool isInstant() const override { return isInstant_; }

  void describe(trace::Label& label) const override {
    NdRange range{static_cast<uint32_t>(launch_.dimensions), launch_.globalOffset, launch_.globalSize,
                  launch_.enqueuedLocalSize};
    trace::describeLaunch(label, loaded_.code.name, range, loaded_.variant);
    label.add("vector_width", loaded_.code.vectorWidth);
  }

  void account(profile::Entry& entry) const override {
    probed_.account(entry, loaded_, launch_, arguments_, threads_, busyNanoseconds_);
  }

  void work(uint32_t thread) override {
    auto [localMemory, workspace] =
        claimKernelMemory(loaded_, arguments_.localBytes(), __builtin_frame_address(0));
    if (!localMemory) return;
    DefaultFloatMode mode;
    ProbedLaunch::Shift shift(probed_, shareOfThread(expected_, threads_));
    uint64_t start = isInstant_ ? 0 : shift.now();
    if (checks_) {
      if (!workChecked(thread, localMemory, workspace)) return;
    } else {
      boxes_.drain(thread, [&](uint64_t index) {
        shift.run(loaded_, arguments_.data(), launch_, partition_.box(index), {localMemory, workspace});
      });
    }
    busyNanoseconds_.fetch_add(isInstant_ ? 1 : shift.now() - start + 1, std::memory_order_relaxed);
  }

  /// False if memory is short.
  [[gnu::noinline]] bool workChecked(uint32_t thread, std::byte* localMemory, std::byte* workspace) try {
    Checker checker(*checks_, launch_, localMemory, arguments_.localBytes());
    boxes_.drain(thread,
                 [&](uint64_t index) { checker.run(arguments_.data(), partition_.box(index), workspace); });
    return true;
  } catch (const std::bad_alloc&) {
    mayHaveLostBox_ = true;
    return false;
  }

  cl_int conclude() override {
    if (busyNanoseconds_ == 0 || mayHaveLostBox_) return reportShortage(event());
    if (!isInstant_) cost_.record(itemCount(launch_.globalSize), busyNanoseconds_);
    if (busyNanoseconds_ >= smallNanoseconds) cpuBudget.earn(busyNanoseconds_);
    return checks_ ? checks_->conclude(event()) : CL_COMPLETE;
  }

  bool isInstant_;
  std::atomic<bool> mayHaveLostBox_ = false;
  Ref<Counted> owner_;
  const LoadedKernel& loaded_;
  CostEstimate& cost_;
  abi::Launch launch_;
  Partition partition_;
  WorkRanges boxes_;
  ArgumentBlock arguments_;
  uint64_t expected_;
  uint32_t threads_;
  ProbedLaunch probed_;
  std::unique_ptr<LaunchChecks> checks_;
  std::atomic<uint64_t> busyNanoseconds_ = 0;
};

} // namespace

// Even a launch that is expected to be small gets a box for each thread, in case the estimate is wrong.
uint64_t wantedBoxes(uint64_t expectedNanoseconds, uint32_t threads) {
  if (threads == 1) return 1;
  uint64_t most = threads * boxesPerThread;
  uint64_t boxes = expectedNanoseconds == 0 ? most : std::min(expectedNanoseconds / boxNanoseconds, most);
  return roundUp(std::max<uint64_t>(boxes, 1), threads);
}

bool isInstantLaunch(const LoadedKernel& loaded, uint64_t items, const Device& device) {
  uint64_t length = loaded.code.cpu.boundedLength;
  return length != 0 && items <= instantInstructions && items * length <= instantInstructions &&
         !device.parent();
}

KernelMemory claimKernelMemory(const LoadedKernel& loaded, uint64_t localBytes, const void* frame) {
  // A pointer just past local memory must not pass for a private one.
  localBytes += abi::maxAlignment;
  std::byte* arena = threadArena(localBytes + loaded.code.cpu.workspaceBytes);
  if (!arena) return {};
  setThreadMemory(arena, arena + localBytes, loaded.code.cpu.workspaceBytes, frame);
  return {arena, arena + localBytes};
}

cl_int reportShortage(const Event& event) {
  event.context().reportError("no thread could get the local and private memory that a kernel needs");
  // What a later blocking command returns. PyOpenCL takes CL_OUT_OF_RESOURCES for that command's own
  // shortage, and repeats it, which would hide this one.
  event.queue()->noteFault(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  return CL_OUT_OF_RESOURCES;
}

void runOnce(const LoadedKernel& loaded) {
  uint64_t localBytes = roundUp(loaded.code.localBytes, abi::maxAlignment);
  auto [localMemory, workspace] = claimKernelMemory(loaded, localBytes, __builtin_frame_address(0));
  if (!localMemory) throw Error(CL_OUT_OF_RESOURCES, "there is no memory for the program's constructors");
  DefaultFloatMode mode;
  constexpr Extent one{1, 1, 1};
  abi::Launch launch{{}, one, one, one, 1, nullptr};
  abi::GroupRange group{{}, one, one};
  if (!loaded.variant.isChecked) return loaded.entry(nullptr, &launch, &group, localMemory, workspace);
  LaunchChecks checks(loaded, nullptr);
  Checker(checks, launch, localMemory, localBytes).run(nullptr, group, workspace);
  if (checks.hasFailed()) throw Error(CL_BUILD_PROGRAM_FAILURE, "a constructor failed its checks");
}

std::unique_ptr<Job> makeLaunch(Counted& owner, Variants& variants, CostEstimate& cost, const Kernel& kernel,
                                const NdRange& range, const Device& device) {
  uint64_t items = itemCount(range.globalSize);
  if (tuningMode() == TuningMode::Mix)
    if (std::vector<const LoadedKernel*> codes = variants.allFor(kernel, range); codes.size() > 1)
      return makeMixedLaunch(owner, std::move(codes), kernel, range);
  if (isInstantLaunch(variants.general(), items, device))
    return std::make_unique<LaunchTask>(owner, variants.withoutTuning(kernel, range), variants.probe(), cost,
                                        kernel, range, 1, 1, true);
  uint64_t expected = cost.nanosecondsFor(items);
  uint32_t threads = device.limits().computeUnits;
  Selection selection = variants.select(kernel, range, expected);
  if (selection.contest)
    return makeTunedLaunch(owner, selection, variants.probe(), cost, kernel, range, threads);
  return std::make_unique<LaunchTask>(owner, *selection.code, variants.probe(), cost, kernel, range, expected,
                                      threads, false);
}

} // namespace weft::host
