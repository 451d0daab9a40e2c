#include "host/launch/recorded_launch.h"

#include "host/launch/partition.h"
#include "host/launch/thread_state.h"
#include "host/pool/batch.h"
#include "runtime/objects/argument_block.h"

#include <mutex>

namespace weft::host {
namespace {

/// Asking for a better variant costs as much as a brief launch, so only one replay in this many does.
constexpr uint64_t replaysPerReview = 64;

/// All that one variant needs to run the launch.
class Plan final : public BriefLaunch {
public:
  /// Each run is timed into `cost`, unless that is null.
  Plan(const LoadedKernel& loaded, const Kernel& kernel, const NdRange& range, CostEstimate* cost)
      : loaded_(loaded), cost_(cost), launch_(range.forKernels()),
        arguments_(kernel, loaded.code.localBytes) {
    Partition partition(range.globalSize, range.localSize, loaded.code, 1, 1);
    for (uint64_t i = 0; i < partition.size(); ++i) boxes_.push_back(partition.box(i));
  }

  const LoadedKernel& loaded() const { return loaded_; }

  bool run() const override {
    auto [localMemory, workspace] =
        claimKernelMemory(loaded_, arguments_.localBytes(), __builtin_frame_address(0));
    if (!localMemory) return false;
    uint64_t start = cost_ ? monotonicTime() : 0;
    for (const abi::GroupRange& box : boxes_)
      loaded_.entry(arguments_.data(), &launch_, &box, localMemory, workspace);
    if (cost_) cost_->record(itemCount(launch_.globalSize), monotonicTime() - start);
    return true;
  }

private:
  const LoadedKernel& loaded_;
  CostEstimate* cost_;
  abi::Launch launch_;
  ArgumentBlock arguments_;
  std::vector<abi::GroupRange> boxes_;
};

class RecordedLaunch final : public RecordedCommand {
public:
  RecordedLaunch(Variants& variants, const CostEstimate& kernelCost, const Kernel& kernel,
                 const NdRange& range, const Device& device)
      : variants_(variants), kernel_(kernel.freeze()), range_(range), device_(device),
        items_(itemCount(range.globalSize)) {
    if (uint64_t nanoseconds = kernelCost.nanosecondsFor(items_); isSmall(nanoseconds))
      cost_.record(items_, nanoseconds);
    const LoadedKernel& loaded = variants_.withoutTuning(*kernel_, range_);
    // Checks keep their findings in a job.
    mayBeBrief_ = !loaded.variant.isChecked;
    isInstant_ = mayBeBrief_ && isInstantLaunch(loaded, items_, device);
    if (isInstant_) adopt(loaded);
  }

  void addTo(Replay& replay) override {
    if (isInstant_) return Batch::atEndOf(replay).add(*this, *plan_, 0);
    uint64_t expected = cost_.nanosecondsFor(items_);
    if (!mayBeBrief_ || !isSmall(expected))
      return replay.push_back(makeLaunch(*this, variants_, cost_, *kernel_, range_, device_));
    if (!plan_ || ++briefReplays_ % replaysPerReview == 0)
      adopt(variants_.review(*kernel_, range_, expected * replaysPerReview));
    Batch::atEndOf(replay).add(*this, *plan_, expected);
  }

private:
  /// Earlier plans stay, since a replay may still be using one.
  void adopt(const LoadedKernel& loaded) {
    std::lock_guard lock(mutex_);
    auto found = std::ranges::find_if(plans_, [&](const auto& plan) { return &plan->loaded() == &loaded; });
    if (found == plans_.end())
      found = plans_.insert(found,
                            std::make_unique<Plan>(loaded, *kernel_, range_, isInstant_ ? nullptr : &cost_));
    plan_ = found->get();
  }

  Variants& variants_;
  Ref<Kernel> kernel_;
  NdRange range_;
  const Device& device_;
  uint64_t items_;
  /// Its own, since a kernel's time depends on its arguments.
  CostEstimate cost_;
  bool mayBeBrief_;
  bool isInstant_;
  std::atomic<uint64_t> briefReplays_ = 0;
  Mutex mutex_;
  std::vector<std::unique_ptr<Plan>> plans_;
  std::atomic<const Plan*> plan_ = nullptr;
};

} // namespace

Ref<RecordedCommand> makeRecordedLaunch(Variants& variants, const CostEstimate& cost, const Kernel& kernel,
                                        const NdRange& range, const Device& device) {
  return new RecordedLaunch(variants, cost, kernel, range, device);
}

} // namespace weft::host
