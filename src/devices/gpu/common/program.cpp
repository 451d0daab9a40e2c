#include "devices/gpu/common/program.h"

#include "devices/gpu/common/launch.h"

#include <map>

namespace weft::gpu {
namespace {

class GpuKernel final : public DeviceKernel {
public:
  GpuKernel(DeviceProgram& owner, const image::Image& image, host::VariantSource source, LoadedKernel general)
      : owner_(owner), variants_(image, std::move(source), std::move(general)) {}

  void recall() { variants_.recall(); }

  const image::KernelCode& code() const override { return variants_.general().code; }
  Extent chooseLocalSize(const Device&, const Kernel&, const NdRange& range) override {
    const LoadedKernel& general = variants_.general();
    if (general.code.gpu.ignoresGroups) return {1, 1, 1};
    return chooseBlock(range.globalSize, general.code.vectorDimension, general.plain.bestBlock, true,
                       general.module->gpu().card().grids);
  }
  std::unique_ptr<Job> prepareLaunch(const Device&, const Kernel& kernel, const NdRange& range) override {
    return makeLaunch(owner_, variants_, kernel, range);
  }

private:
  DeviceProgram& owner_;
  Variants variants_;
};

void construct(Gpu& gpu, const LoadedKernel& constructor) {
  const Driver& driver = gpu.driver();
  Grid grid = coverWithGrids({}, gpu.card().grids).front();
  Gpu::Current current(gpu);
  driver.check(driver.launch({constructor.plain.function, grid.blocks, grid.launch.localSize, 0,
                              std::as_writable_bytes(std::span(&grid.launch, 1))},
                             nullptr),
               "constructing the program's objects");
  driver.check(driver.awaitStream(nullptr), "constructing the program's objects");
}

class GpuProgram final : public DeviceProgram {
public:
  GpuProgram(Gpu& gpu, const image::Image& image, const std::string& binary) {
    const std::string& target = gpu.card().target;
    auto module = std::make_shared<Module>(gpu, obtainCode(gpu, image, binary, {{}, {}, target}));
    auto shared = std::make_shared<const std::string>(binary);
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, image, host::VariantSource{shared, info.name, target},
                           module->kernel(info.name));
    if (module->hasKernel(abi::constructorKernel)) construct(gpu, module->kernel(abi::constructorKernel));
  }

  DeviceKernel& kernel(std::string_view name) override {
    GpuKernel& found = kernels_.find(name)->second;
    found.recall();
    return found;
  }

private:
  std::map<std::string, GpuKernel, std::less<>> kernels_;
};

} // namespace

Ref<DeviceProgram> loadProgram(Gpu& gpu, const image::Image& image, const std::string& binary) {
  return new GpuProgram(gpu, image, binary);
}

} // namespace weft::gpu
