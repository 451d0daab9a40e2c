#include "devices/gpu/common/launch.h"

#include "devices/gpu/common/device_image.h"
#include "devices/gpu/common/print_buffer.h"
#include "runtime/objects/argument_block.h"
#include "runtime/objects/recycled.h"
#include "runtime/trace/trace.h"

#include <bit>
#include <cstring>

namespace weft::gpu {
namespace {

/// Threads take several work-items only if this many threads are still left for each multiprocessor.
constexpr uint64_t leastCoarseThreads = 1024;

/// As `image::GpuCode::samplerModes`, for the arguments.
uint32_t linearModesOf(const Kernel& kernel) {
  uint32_t modes = 0;
  for (const image::KernelArgument& argument : kernel.info().arguments) {
    if (argument.kind != image::ArgumentKind::Sampler) continue;
    auto bits = static_cast<uint32_t>(kernel.values()[argument.offset]);
    if (bits & abi::SamplerLinear) modes |= 1U << (bits & abi::SamplerModeMask);
  }
  return modes;
}

class Launch final : public StreamJob, public Recycled<Launch> {
public:
  Launch(DeviceProgram& owner, Variants& variants, const Kernel& kernel, const NdRange& range)
      : owner_(&owner), variants_(variants), selection_(variants.select(kernel, range)),
        loaded_(*selection_.code), gpu_(loaded_.module->gpu()), range_(range),
        launchOffset_(abi::gpuLaunchOffset(kernel.info().argumentBytes)),
        arguments_(kernel, loaded_.code.localBytes, launchOffset_ + sizeof(abi::GpuLaunch)) {
    for (const ArgumentBlock::Use& use : arguments_.buffers()) {
      bool isImage = kernel.info().arguments[use.index].kind == image::ArgumentKind::Image;
      Address address = isImage ? prepareImage(kernel, use) : use.buffer->addressIn(gpu_);
      std::memcpy(arguments_.data() + use.offset, &address, sizeof address);
    }
    if (loaded_.code.gpu.prints) printed_.emplace(gpu_);
    plan(gpu_.card().grids);
    if (arguments_.localBytes() > gpu_.card().usualLocalBytes) {
      Gpu::Current current(gpu_);
      gpu_.driver().check(gpu_.driver().allowLocalBytes(function_, gpu_.card().localBytes),
                          "preparing a kernel");
    }
  }

  void issue(const Driver& driver, StreamHandle stream) override {
    if (printed_) printed_->clear(stream);
    for (DeviceImage* image : filtered_) image->refreshTextures(stream, isReplay());
    for (Grid& grid : grids_) {
      Result result = driver.launch(callFor(grid), stream);
      if (result != success) driver.check(result, ("launching " + subject()).c_str());
    }
  }

  std::optional<KernelCall> asOneCall() override {
    return grids_.size() == 1 && !printed_ && filtered_.empty() ? std::optional(callFor(grids_.front()))
                                                                : std::nullopt;
  }
  bool wantsTime() const override { return selection_.contest != nullptr; }
  void takeTime(uint64_t nanoseconds) override {
    variants_.addTime(selection_, itemCount(range_.globalSize), nanoseconds);
  }
  bool suitsGraphs() const override { return !printed_; }

  void conclude() override {
    if (printed_) printed_->print();
  }

  std::string subject() const override { return "kernel '" + loaded_.code.name + "'"; }
  void describe(trace::Label& label) const override {
    trace::describeLaunch(label, loaded_.code.name, range_, loaded_.variant);
    label.add("items_per_thread", itemsPerThread_);
  }

  void account(profile::Entry& entry) const override {
    profile::Commands launches = profile::launchesOf(loaded_.code, loaded_.variant, range_.forKernels());
    launches.isOnGpu = true;
    launches.localSize = grids_.front().launch.localSize;
    launches.localBytes = arguments_.localBytes();
    launches.multiprocessors = gpu_.card().grids.multiprocessors;
    launches.mostResidentThreads = gpu_.card().threadsPerMultiprocessor;
    gpu_.attempt([&] {
      auto attribute = [&](FunctionAttribute name) {
        int value = 0;
        gpu_.driver().functionAttribute(&value, name, function_);
        return value;
      };
      launches.registers = attribute(FunctionAttribute::Registers);
      launches.privateBytes = attribute(FunctionAttribute::PrivateBytes);
      auto threads = static_cast<int>(itemCount(threadsOf(grids_.front())));
      int blocks = 0;
      gpu_.driver().residentBlocks(&blocks, function_, threads, launches.localBytes);
      launches.residentThreads = blocks * threads;
    });
    entry = {.sheet = &profile::sheetFor(std::move(launches)), .size = itemCount(range_.globalSize)};
    for (const Grid& grid : grids_)
      entry.groups += uint64_t{grid.blocks[0]} * grid.blocks[1] * grid.blocks[2];
  }

private:
  Address prepareImage(const Kernel& kernel, const ArgumentBlock::Use& use) {
    DeviceImage& image = DeviceImage::of(static_cast<ImageObject&>(*use.buffer), gpu_);
    const image::GpuCode& code = loaded_.code.gpu;
    if (std::ranges::count(code.filteredImages, use.index) != 0 &&
        image.addTextures(code.samplerModes | linearModesOf(kernel)))
      filtered_.push_back(&image);
    return image.descriptor();
  }

  Extent threadsOf(const Grid& grid) const {
    uint32_t spread = loaded_.code.gpu.spreadThreads;
    return spread != 0 ? Extent{spread, 1, 1} : grid.launch.localSize;
  }

  KernelCall callFor(Grid& grid) {
    if (printed_) grid.launch.range.host = std::bit_cast<void*>(printed_->address());
    std::memcpy(arguments_.data() + launchOffset_, &grid.launch, sizeof grid.launch);
    return {function_,
            grid.blocks,
            threadsOf(grid),
            static_cast<uint32_t>(arguments_.localBytes()),
            {arguments_.data(), launchOffset_ + sizeof grid.launch}};
  }

  /// The work-items that a thread runs.
  Extent chooseTile(const GridLimits& limits) const {
    const image::GpuCode& code = loaded_.code.gpu;
    uint32_t along = loaded_.code.vectorDimension;
    Extent tile{1, 1, 1};
    tile[along] = code.itemsPerThread;
    tile[abi::rowDimension(along)] = code.rowsPerThread;
    bool fits = range_.globalSize[along] % (tile[along] * code.itemStride) == 0 &&
                range_.globalSize[abi::rowDimension(along)] % code.rowsPerThread == 0 &&
                (code.itemStride != 1 || range_.offset[along] % code.itemsPerThread == 0);
    bool isLarge =
        itemCount(range_.globalSize) / itemCount(tile) >= limits.multiprocessors * leastCoarseThreads;
    return fits && (isLarge || code.prefersTiles) ? tile : Extent{1, 1, 1};
  }

  void plan(const GridLimits& limits) {
    const image::KernelCode& code = loaded_.code;
    Extent tile = code.gpu.hasTiles() ? chooseTile(limits) : Extent{1, 1, 1};
    itemsPerThread_ = itemCount(tile);
    const Entry& entry = itemsPerThread_ > 1 ? loaded_.coarse : loaded_.plain;
    function_ = entry.function;
    NdRange threads = range_;
    for (size_t i = 0; i < 3; ++i) threads.globalSize[i] /= tile[i];
    // Such code cannot tell how it is grouped.
    if (code.gpu.ignoresGroups)
      threads.localSize =
          chooseBlock(threads.globalSize, code.vectorDimension, entry.bestBlock, false, limits);
    grids_ = coverWithGrids(threads, limits);
    for (Grid& grid : grids_) {
      grid.launch.range.globalSize = range_.globalSize;
      for (size_t i = 0; i < 3; ++i)
        grid.launch.firstId[i] = range_.offset[i] + (grid.launch.firstId[i] - range_.offset[i]) * tile[i];
    }
  }

  Ref<DeviceProgram> owner_;
  Variants& variants_;
  Selection selection_;
  const LoadedKernel& loaded_;
  Gpu& gpu_;
  NdRange range_;
  uint64_t launchOffset_;
  ArgumentBlock arguments_;
  std::optional<PrintBuffer> printed_;
  FunctionHandle function_ = nullptr;
  uint64_t itemsPerThread_ = 1;
  std::vector<Grid> grids_;
  std::vector<DeviceImage*> filtered_;
};

} // namespace

std::unique_ptr<Job> makeLaunch(DeviceProgram& owner, Variants& variants, const Kernel& kernel,
                                const NdRange& range) {
  return std::make_unique<Launch>(owner, variants, kernel, range);
}

} // namespace weft::gpu
