#include "host/code/loaded_program.h"

#include "host/code/native_library.h"
#include "host/enqueue/enqueue_imports.h"
#include "host/enqueue/parent_launch.h"
#include "host/launch/launch.h"
#include "host/launch/partition.h"
#include "host/launch/recorded_launch.h"
#include "host/tuning/general_code.h"
#include "image/native_target.h"
#include "runtime/objects/kernel.h"

#include <map>

namespace weft::host {
namespace {

class CpuKernel final : public DeviceKernel {
public:
  /// `owner` holds `library`.
  CpuKernel(DeviceProgram& owner, const image::Image& image, VariantSource source,
            const NativeLibrary& library, bool mayEnqueue)
      : owner_(owner), general_(image, std::move(source), library), mayEnqueue_(mayEnqueue) {}

  void recall() { general_.recall(); }

  const image::KernelCode& code() const override { return general_.ofImage(); }
  const image::KernelCode& optimisedCode() override { return general_.optimised().general().code; }

  Extent chooseLocalSize(const Device& device, const Kernel& kernel, const NdRange& range) override {
    const image::KernelCode& code = general_.forAnyLocalSize(kernel, range).general().code;
    return defaultLocalSize(range.globalSize, code, device.limits().computeUnits);
  }

  std::unique_ptr<Job> prepareLaunch(const Device& device, const Kernel& kernel,
                                     const NdRange& range) override {
    auto prepare = [&](const NdRange& own) {
      return makeLaunch(owner_, general_.forLaunch(kernel, own), cost_, kernel, own, device);
    };
    return mayEnqueue_ ? std::make_unique<ParentLaunch>(device, kernel, range, prepare) : prepare(range);
  }

  Ref<RecordedCommand> recordLaunch(const Device& device, const Kernel& kernel,
                                    const NdRange& range) override {
    if (mayEnqueue_) return DeviceKernel::recordLaunch(device, kernel, range);
    return makeRecordedLaunch(general_.optimised(), cost_, kernel, range, device);
  }

private:
  DeviceProgram& owner_;
  GeneralCode general_;
  bool mayEnqueue_;
  CostEstimate cost_;
};

class CpuProgram final : public LoadedProgram {
public:
  CpuProgram(const image::Image& image, const std::string& binary, const image::NativeCode& code,
             ImportResolver resolve)
      : library_(code, resolve) {
    auto shared = std::make_shared<const std::string>(binary);
    bool mayEnqueue = std::ranges::any_of(
        code.imports, [](const std::string& name) { return name.starts_with(enqueueImportPrefix); });
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, image,
                           VariantSource{shared, info.name, image::exactTarget(code)}, library_, mayEnqueue);
    if (library_.hasKernel(abi::constructorKernel)) runOnce(library_.kernel(abi::constructorKernel));
  }

  DeviceKernel& kernel(std::string_view name) override {
    CpuKernel& found = kernels_.find(name)->second;
    found.recall();
    return found;
  }
  const NativeLibrary& library() const override { return library_; }

private:
  NativeLibrary library_;
  std::map<std::string, CpuKernel, std::less<>> kernels_;
};

} // namespace

Ref<LoadedProgram> loadProgram(const image::Image& image, const std::string& binary,
                               const image::NativeCode& code, ImportResolver resolve) {
  return new CpuProgram(image, binary, code, resolve);
}

} // namespace weft::host
