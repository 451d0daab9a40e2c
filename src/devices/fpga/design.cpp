#include "devices/fpga/design.h"

#include "base/os/process.h"
#include "devices/fpga/imports.h"
#include "devices/fpga/ordered_groups.h"
#include "devices/fpga/scheduler.h"
#include "devices/fpga/statistics_file.h"
#include "host/code/native_code.h"
#include "runtime/objects/error.h"
#include "runtime/trace/trace.h"

namespace weft::fpga {
namespace {

constexpr uint64_t mostAutorunCopies = 16384;

DepthModel depthModelOf(const image::Image& image) {
  if (image.channelDepths != DepthModel::Unstated) return image.channelDepths;
  return image::depthModelNamed(environmentVariable("CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE"));
}

class FibreLaunch final : public Job {
public:
  FibreLaunch(DeviceProgram& owner, const std::shared_ptr<Design>& design, const Kernel& kernel,
              const NdRange& range)
      : owner_(&owner), loaded_(design->kernel(kernel.info().name)), range_(range),
        arguments_(kernel, loaded_.code.localBytes),
        fibre_(std::make_unique<Fibre>(design, loaded_, range, &arguments_, &kernel)) {
    for (const ArgumentBlock::Use& use : arguments_.buffers())
      if (const image::KernelArgument& argument = kernel.info().arguments[use.index]; argument.isBlocking)
        fibre_->blockingPipes.emplace_back(use.buffer->kernelAddress(), "pipe '" + argument.name + "'");
  }

  void start(Event& event) override {
    fibre_->event = &event;
    Scheduler::instance().start(std::move(fibre_));
  }

  void describe(trace::Label& label) const override {
    trace::describeLaunch(label, loaded_.code.name, range_, {});
  }
  void account(profile::Entry& entry) const override {
    entry = {.sheet = &profile::sheetFor(profile::launchesOf(loaded_.code, {}, range_.forKernels())),
             .size = itemCount(range_.globalSize)};
  }

private:
  Ref<DeviceProgram> owner_;
  const host::LoadedKernel& loaded_;
  NdRange range_;
  ArgumentBlock arguments_;
  std::unique_ptr<Fibre> fibre_;
};

/// A kernel that may have to wait for others.
class FibreKernel final : public DeviceKernel {
public:
  FibreKernel(DeviceProgram& owner, std::shared_ptr<Design> design, DeviceKernel& plain)
      : owner_(owner), design_(std::move(design)), plain_(plain) {}

  const image::KernelCode& code() const override { return plain_.code(); }

  Extent chooseLocalSize(const Device&, const Kernel&, const NdRange& range) override {
    return orderedGroupSize(range, code().maxWorkGroupSize);
  }

  std::unique_ptr<Job> prepareLaunch(const Device&, const Kernel& kernel, const NdRange& range) override {
    if (kernel.info().autorunCopies[0] != 0)
      throw Error(CL_INVALID_OPERATION, "kernel '" + code().name + "' is autorun, and cannot be enqueued");
    if (range.needsWideIds())
      throw Error(CL_INVALID_GLOBAL_WORK_SIZE,
                  "the ids of a kernel with channels or pipes must be below 2^31");
    return std::make_unique<FibreLaunch>(owner_, design_, kernel, range);
  }

private:
  DeviceProgram& owner_;
  std::shared_ptr<Design> design_;
  DeviceKernel& plain_;
};

class FpgaProgram final : public DeviceProgram {
public:
  FpgaProgram(const image::Image& image, const std::string& binary)
      : design_(std::make_shared<Design>(image, binary)) {
    std::vector<std::unique_ptr<Fibre>> autoruns;
    for (const image::KernelInfo& info : image.kernels) {
      DeviceKernel& plain = design_->program().kernel(info.name);
      if (plain.code().fpga.usesChannels || plain.code().fpga.usesPipes)
        kernels_.try_emplace(info.name, *this, design_, plain);
      addCopies(info, autoruns);
    }
    for (std::unique_ptr<Fibre>& fibre : autoruns) Scheduler::instance().start(std::move(fibre));
  }
  FpgaProgram(const FpgaProgram&) = delete;
  FpgaProgram& operator=(const FpgaProgram&) = delete;
  ~FpgaProgram() override { Scheduler::instance().stop(*design_); }

  /// Kernels that wait for nothing run as on the CPU device.
  DeviceKernel& kernel(std::string_view name) override {
    auto found = kernels_.find(name);
    return found != kernels_.end() ? found->second : design_->program().kernel(name);
  }

private:
  void addCopies(const image::KernelInfo& info, std::vector<std::unique_ptr<Fibre>>& fibres) {
    auto [width, height, depth] = info.autorunCopies;
    uint64_t count = std::min<uint64_t>(uint64_t{width} * height, UINT32_MAX) * depth;
    if (fibres.size() + count > mostAutorunCopies)
      throw Error(CL_BUILD_PROGRAM_FAILURE, "a program may have " + std::to_string(mostAutorunCopies) +
                                                " copies of autorun kernels at most");
    NdRange range{.dimensions = 3};
    if (info.requiredLocalSize[0] != 0) std::ranges::copy(info.requiredLocalSize, range.localSize.begin());
    range.globalSize = range.localSize;
    for (uint64_t copy = 0; copy < count; ++copy) {
      Fibre& fibre = *fibres.emplace_back(
          std::make_unique<Fibre>(design_, design_->kernel(info.name), range, nullptr, nullptr));
      fibre.computeId = {copy % width, copy / width % height, copy / width / height};
      fibre.hasCopies = count > 1;
    }
  }

  std::shared_ptr<Design> design_;
  std::map<std::string, FibreKernel, std::less<>> kernels_;
};

} // namespace

Design::Design(const image::Image& image, const std::string& binary)
    : statisticsPath_(environmentVariable("WEFT_CHANNEL_STATS")) {
  image::NativeCode code = host::obtainGeneralCode(image, binary);
  program_ = host::loadProgram(image, binary, code, resolveImport);
  for (const image::KernelInfo& info : image.kernels)
    kernels_[info.name] = program_->library().kernel(info.name);
  DepthModel model = depthModelOf(image);
  for (const image::Channel& declaration : code.channels) {
    channels_.push_back(std::make_unique<Channel>(declaration, model));
    if (!declaration.io.empty()) ioChannels_.push_back(channels_.back().get());
  }
  sites_ = std::move(code.sites);
}

void Design::flushFiles() {
  for (Channel* channel : ioChannels_) channel->flush();
}

void Design::flush() {
  flushFiles();
  if (statisticsPath_.empty() || channels_.empty()) return;
  std::string text = R"({"channels": [)";
  for (const std::unique_ptr<Channel>& channel : channels_)
    text += (channel == channels_.front() ? "\n  " : ",\n  ") + channel->statistics();
  writeStatistics(statisticsPath_, text + "\n]}\n");
}

Ref<DeviceProgram> loadDesign(const image::Image& image, const std::string& binary) {
  return new FpgaProgram(image, binary);
}

} // namespace weft::fpga
