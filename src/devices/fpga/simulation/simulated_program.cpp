#include "devices/fpga/simulation/simulated_program.h"

#include "devices/fpga/ordered_groups.h"
#include "devices/fpga/simulation/board.h"
#include "runtime/objects/error.h"
#include "runtime/trace/trace.h"

namespace weft::fpga {
namespace {

class SimulatedLaunch final : public Job {
public:
  SimulatedLaunch(DeviceProgram& owner, Board& board, uint32_t number, const image::KernelCode& code,
                  const Kernel& kernel, const NdRange& range)
      : owner_(&owner), board_(board), code_(code),
        launch_{number, range, ArgumentBlock(kernel, 0), kernel.values().size()} {}

  void start(Event& event) override {
    launch_.event = &event;
    board_.launch(launch_);
  }
  void describe(trace::Label& label) const override {
    trace::describeLaunch(label, code_.name, launch_.range, {});
  }
  void account(profile::Entry& entry) const override {
    entry = {.sheet = &profile::sheetFor(profile::launchesOf(code_, {}, launch_.range.forKernels())),
             .size = itemCount(launch_.range.globalSize)};
  }

private:
  Ref<DeviceProgram> owner_;
  Board& board_;
  const image::KernelCode& code_;
  BoardLaunch launch_;
};

class SimulatedKernel final : public DeviceKernel {
public:
  SimulatedKernel(DeviceProgram& owner, Board& board, const std::string& name)
      : owner_(owner), board_(board) {
    const std::vector<image::ModelKernel>& kernels = board.model().kernels;
    number_ = std::ranges::find_if(kernels,
                                   [&](const image::ModelKernel& kernel) {
                                     return kernel.name.substr(0, kernel.name.find('[')) == name;
                                   }) -
              kernels.begin();
    if (number_ == kernels.size())
      throw Error(CL_BUILD_PROGRAM_FAILURE, "the design's model lacks the kernel '" + name + "'");
    code_.name = name;
    code_.maxWorkGroupSize = kernels[number_].groupSize;
  }

  const image::KernelCode& code() const override { return code_; }
  Extent chooseLocalSize(const Device&, const Kernel&, const NdRange& range) override {
    return orderedGroupSize(range, code_.maxWorkGroupSize);
  }

  std::unique_ptr<Job> prepareLaunch(const Device&, const Kernel& kernel, const NdRange& range) override {
    const image::ModelKernel& hardware = board_.model().kernels[number_];
    std::string title = "kernel '" + code_.name + "'";
    if (hardware.block == 0) throw Error(CL_INVALID_OPERATION, title + " is autorun, and cannot be enqueued");
    if (range.needsWideIds()) throw Error(CL_INVALID_GLOBAL_WORK_SIZE, "in hardware, ids must be below 2^31");
    for (uint32_t dimension = hardware.dimensions; dimension < 3; ++dimension)
      if (range.globalSize[dimension] != 1)
        throw Error(CL_INVALID_GLOBAL_WORK_SIZE,
                    "the launch of " + title + " passes its max_global_work_dim");
    for (size_t index = 0; const Kernel::Argument& argument : kernel.arguments()) {
      std::string name = "'" + kernel.info().arguments[index].name + "' of " + title;
      if (argument.address)
        throw Error(CL_INVALID_KERNEL_ARGS, name + " is shared memory, but hardware reaches only buffers");
      if (uint32_t room = hardware.localBytes.at(index++); argument.localBytes > room)
        throw Error(CL_OUT_OF_RESOURCES,
                    name + " has " + std::to_string(room) +
                        " bytes in hardware; give it more with the attribute local_mem_size");
    }
    return std::make_unique<SimulatedLaunch>(owner_, board_, number_, code_, kernel, range);
  }

private:
  DeviceProgram& owner_;
  Board& board_;
  uint32_t number_;
  image::KernelCode code_;
};

class SimulatedProgram final : public DeviceProgram {
public:
  explicit SimulatedProgram(const image::Image& image)
      : board_(std::make_shared<Board>(image.models.front())) {
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, *board_, info.name);
    board_->start();
  }
  SimulatedProgram(const SimulatedProgram&) = delete;
  SimulatedProgram& operator=(const SimulatedProgram&) = delete;
  ~SimulatedProgram() override { board_->stop(); }

  DeviceKernel& kernel(std::string_view name) override { return kernels_.find(name)->second; }

private:
  std::shared_ptr<Board> board_;
  std::map<std::string, SimulatedKernel, std::less<>> kernels_;
};

} // namespace

Ref<DeviceProgram> loadSimulation(const image::Image& image) { return new SimulatedProgram(image); }

} // namespace weft::fpga
