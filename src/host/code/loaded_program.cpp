#include "host/code/loaded_program.h"

#include "host/code/native_library.h"
#include "host/code/variants.h"
#include "host/launch/launch.h"
#include "host/launch/partition.h"
#include "host/launch/recorded_launch.h"
#include "image/native_target.h"
#include "runtime/objects/kernel.h"

#include <map>

namespace weft::host {
namespace {

class CpuKernel final : public DeviceKernel {
public:
  /// `owner` holds `binary` and `library`.
  CpuKernel(DeviceProgram& owner, const std::string& binary, const NativeLibrary& library,
            const std::string& target, const std::string& name)
      : owner_(owner), variants_(binary, library, target, name) {}

  const image::KernelCode& code() const override { return variants_.general().code; }

  Extent chooseLocalSize(const Device& device, const NdRange& range) const override {
    return defaultLocalSize(range.globalSize, variants_.general().code, device.limits().computeUnits);
  }

  std::unique_ptr<Job> prepareLaunch(const Device& device, const Kernel& kernel,
                                     const NdRange& range) override {
    const LoadedKernel& loaded =
        variants_.select(kernel, range, cost_.nanosecondsFor(itemCount(range.globalSize)));
    return makeLaunch(owner_, loaded, cost_, kernel, range, device);
  }

  Ref<RecordedCommand> recordLaunch(const Device& device, const Kernel& kernel,
                                    const NdRange& range) override {
    return makeRecordedLaunch(variants_, cost_, kernel, range, device);
  }

private:
  DeviceProgram& owner_;
  Variants variants_;
  CostEstimate cost_;
};

class CpuProgram final : public LoadedProgram {
public:
  CpuProgram(const image::Image& image, const std::string& binary, const image::NativeCode& code,
             ImportResolver resolve)
      : binary_(binary), library_(code, resolve) {
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, binary_, library_, image::exactTarget(code), info.name);
    if (library_.hasKernel(abi::constructorKernel)) runOnce(library_.kernel(abi::constructorKernel));
  }

  DeviceKernel& kernel(std::string_view name) override { return kernels_.find(name)->second; }
  const NativeLibrary& library() const override { return library_; }

private:
  std::string binary_;
  NativeLibrary library_;
  std::map<std::string, CpuKernel, std::less<>> kernels_;
};

} // namespace

Ref<LoadedProgram> loadProgram(const image::Image& image, const std::string& binary,
                               const image::NativeCode& code, ImportResolver resolve) {
  return new CpuProgram(image, binary, code, resolve);
}

} // namespace weft::host
