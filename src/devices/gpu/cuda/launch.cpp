#include "devices/gpu/cuda/launch.h"

#include "devices/gpu/cuda/print_buffer.h"
#include "runtime/objects/argument_block.h"
#include "runtime/objects/recycled.h"
#include "runtime/trace/trace.h"

#include <bit>
#include <cstring>

namespace weft::cuda {
namespace {

/// Threads take several work-items only if this many threads are still left for each multiprocessor.
constexpr uint64_t leastCoarseThreads = 1024;

class Launch final : public StreamJob, public Recycled<Launch> {
public:
  Launch(Gpu& gpu, const gpu::GridLimits& limits, DeviceProgram& owner, const LoadedKernel& loaded,
         const Kernel& kernel, const NdRange& range)
      : gpu_(gpu), owner_(&owner), loaded_(loaded), range_(range),
        launchOffset_(abi::gpuLaunchOffset(kernel.info().argumentBytes)),
        arguments_(kernel, loaded.code.localBytes, launchOffset_ + sizeof(abi::GpuLaunch)) {
    for (const ArgumentBlock::Use& use : arguments_.buffers()) {
      Address address = use.buffer->addressIn(gpu);
      std::memcpy(arguments_.data() + use.offset, &address, sizeof address);
    }
    if (loaded.code.gpu.prints) printed_.emplace(gpu);
    plan(limits);
  }

  void issue(StreamHandle stream) override {
    if (printed_) printed_->clear(stream);
    for (gpu::Grid& grid : grids_) {
      if (printed_) grid.launch.range.host = std::bit_cast<void*>(printed_->address());
      std::memcpy(arguments_.data() + launchOffset_, &grid.launch, sizeof grid.launch);
      void* parameter = arguments_.data();
      const Extent& block = grid.launch.localSize;
      Result result =
          driver().launch(function_, grid.blocks[0], grid.blocks[1], grid.blocks[2], block[0], block[1],
                          block[2], arguments_.localBytes(), stream, &parameter, nullptr);
      if (result != success) check(result, ("launching " + subject()).c_str());
    }
  }

  void conclude() override {
    if (printed_) printed_->print();
  }

  std::string subject() const override { return "kernel '" + loaded_.code.name + "'"; }
  void describe(trace::Label& label) const override {
    trace::describeLaunch(label, loaded_.code.name, range_, loaded_.variant);
    label.add("items_per_thread", function_ == loaded_.plain.function ? 1 : loaded_.code.gpu.itemsPerThread);
  }

  void account(profile::Entry& entry) const override {
    profile::Commands launches = profile::launchesOf(loaded_.code, loaded_.variant, range_.forKernels());
    launches.isOnGpu = true;
    launches.localSize = grids_.front().launch.localSize;
    launches.localBytes = arguments_.localBytes();
    launches.multiprocessors = gpu_.attribute(DeviceAttribute::Multiprocessors);
    launches.mostResidentThreads = gpu_.attribute(DeviceAttribute::ThreadsPerMultiprocessor);
    gpu_.attempt([&] {
      auto attribute = [&](FunctionAttribute name) {
        int value = 0;
        driver().functionAttribute(&value, name, function_);
        return value;
      };
      launches.registers = attribute(FunctionAttribute::Registers);
      launches.privateBytes = attribute(FunctionAttribute::PrivateBytes);
      auto threads = static_cast<int>(itemCount(launches.localSize));
      int blocks = 0;
      driver().residentBlocks(&blocks, function_, threads, launches.localBytes);
      launches.residentThreads = blocks * threads;
    });
    entry = {.sheet = &profile::sheetFor(std::move(launches)), .size = itemCount(range_.globalSize)};
    for (const gpu::Grid& grid : grids_)
      entry.groups += uint64_t{grid.blocks[0]} * grid.blocks[1] * grid.blocks[2];
  }

private:
  void plan(const gpu::GridLimits& limits) {
    const image::KernelCode& code = loaded_.code;
    uint64_t each = code.gpu.itemsPerThread;
    bool isCoarse = each > 1 && range_.offset[0] % each == 0 && range_.globalSize[0] % each == 0 &&
                    itemCount(range_.globalSize) / each >= limits.multiprocessors * leastCoarseThreads;
    const Entry& entry = isCoarse ? loaded_.coarse : loaded_.plain;
    function_ = entry.function;
    NdRange threads = range_;
    if (isCoarse) threads.globalSize[0] /= each;
    // Such code cannot tell how it is grouped.
    if (code.gpu.ignoresGroups)
      threads.localSize =
          gpu::chooseBlock(threads.globalSize, code.vectorDimension, entry.bestBlock, false, limits);
    grids_ = gpu::coverWithGrids(threads, limits);
    for (gpu::Grid& grid : grids_) {
      grid.launch.range.globalSize = range_.globalSize;
      if (isCoarse)
        grid.launch.firstId[0] = range_.offset[0] + (grid.launch.firstId[0] - range_.offset[0]) * each;
    }
  }

  Gpu& gpu_;
  Ref<DeviceProgram> owner_;
  const LoadedKernel& loaded_;
  NdRange range_;
  uint64_t launchOffset_;
  ArgumentBlock arguments_;
  std::optional<PrintBuffer> printed_;
  FunctionHandle function_ = nullptr;
  std::vector<gpu::Grid> grids_;
};

} // namespace

std::unique_ptr<Job> makeLaunch(Gpu& gpu, const gpu::GridLimits& limits, DeviceProgram& owner,
                                const LoadedKernel& loaded, const Kernel& kernel, const NdRange& range) {
  return std::make_unique<Launch>(gpu, limits, owner, loaded, kernel, range);
}

} // namespace weft::cuda
