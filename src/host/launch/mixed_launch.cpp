#include "host/launch/mixed_launch.h"

#include "host/launch/partition.h"
#include "host/launch/thread_state.h"
#include "host/pool/thread_pool.h"
#include "runtime/objects/argument_block.h"
#include "runtime/trace/trace.h"

namespace weft::host {
namespace {

/// Few, so that they are large enough for wide vectors and jammed rows.
constexpr uint64_t boxes = 3;

class MixedLaunch final : public Task {
public:
  MixedLaunch(Counted& owner, std::vector<const LoadedKernel*> codes, const Kernel& kernel,
              const NdRange& range)
      : owner_(&owner), codes_(std::move(codes)), range_(range),
        arguments_(kernel, codes_.front()->code.localBytes) {
    setShape(1, false);
  }

private:
  void describe(trace::Label& label) const override {
    trace::describeLaunch(label, codes_.front()->code.name, range_, codes_.front()->variant);
    label.add("codes", codes_.size());
  }

  void work(uint32_t) override {
    DefaultFloatMode mode;
    abi::Launch launch = range_.forKernels();
    Partition partition(range_.globalSize, range_.localSize, codes_.front()->code, boxes, 1);
    for (uint64_t index = 0; index < partition.size(); ++index) {
      const LoadedKernel& code = *codes_[index % codes_.size()];
      auto [localMemory, workspace] =
          claimKernelMemory(code, arguments_.localBytes(), __builtin_frame_address(0));
      if (!localMemory) return;
      abi::GroupRange box = partition.box(index);
      code.entry(arguments_.data(), &launch, &box, localMemory, workspace);
    }
    isDone_ = true;
  }

  cl_int conclude() override { return isDone_ ? CL_COMPLETE : reportShortage(event()); }

  Ref<Counted> owner_;
  std::vector<const LoadedKernel*> codes_;
  NdRange range_;
  ArgumentBlock arguments_;
  bool isDone_ = false;
};

} // namespace

std::unique_ptr<Job> makeMixedLaunch(Counted& owner, std::vector<const LoadedKernel*> codes,
                                     const Kernel& kernel, const NdRange& range) {
  return std::make_unique<MixedLaunch>(owner, std::move(codes), kernel, range);
}

} // namespace weft::host
