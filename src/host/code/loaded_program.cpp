#include "host/code/loaded_program.h"

#include "host/code/native_library.h"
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
            const NativeLibrary& library)
      : owner_(owner), general_(image, std::move(source), library) {}

  void recall() { general_.recall(); }

  const image::KernelCode& code() const override { return general_.ofImage(); }
  const image::KernelCode& optimisedCode() override { return general_.optimised().general().code; }

  Extent chooseLocalSize(const Device& device, const Kernel& kernel, const NdRange& range) override {
    const image::KernelCode& code = general_.forAnyLocalSize(kernel, range).general().code;
    return defaultLocalSize(range.globalSize, code, device.limits().computeUnits);
  }

  std::unique_ptr<Job> prepareLaunch(const Device& device, const Kernel& kernel,
                                     const NdRange& range) override {
    return makeLaunch(owner_, general_.forLaunch(kernel, range), cost_, kernel, range, device);
  }

  Ref<RecordedCommand> recordLaunch(const Device& device, const Kernel& kernel,
                                    const NdRange& range) override {
    return makeRecordedLaunch(general_.optimised(), cost_, kernel, range, device);
  }

private:
  DeviceProgram& owner_;
  GeneralCode general_;
  CostEstimate cost_;
};

class CpuProgram final : public LoadedProgram {
public:
  CpuProgram(const image::Image& image, const std::string& binary, const image::NativeCode& code,
             ImportResolver resolve)
      : library_(code, resolve) {
    auto shared = std::make_shared<const std::string>(binary);
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, image,
                           VariantSource{shared, info.name, image::exactTarget(code)}, library_);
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
