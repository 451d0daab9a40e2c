#include "devices/cpu/cpu_program.h"

#include "devices/cpu/launch.h"
#include "devices/cpu/native_library.h"
#include "devices/cpu/partition.h"
#include "image/host.h"
#include "runtime/compiler.h"
#include "runtime/error.h"
#include "runtime/kernel.h"

#include <map>

namespace weft::cpu {
namespace {

/// Groups narrower than this leave most lanes empty.
constexpr uint64_t narrowGroup = 8;
/// A variant costs a build, so it is for launches of this many work-items, or this many nanoseconds.
constexpr uint64_t largeLaunchItems = 16384;
constexpr uint64_t largeLaunchNanoseconds = 5'000'000;

/// The image's code for this CPU and `variant`. It must have `kernel`, or all kernels if that is empty.
const image::NativeCode* findNative(const image::Image& image, const image::Variant& variant,
                                    const std::string& kernel) {
  auto found = std::ranges::find_if(image.natives, [&](const image::NativeCode& native) {
    bool hasKernel = kernel.empty()
                         ? native.kernels.size() >= image.kernels.size()
                         : std::ranges::count(native.kernels, kernel, &image::KernelCode::name) != 0;
    return hasKernel && native.variant == variant && image::runsOnHost(native);
  });
  return found == image.natives.end() ? nullptr : &*found;
}

NativeLibrary loadOrBuild(const image::Image& image, const std::string& binary, const image::Variant& variant,
                          const std::string& kernel) {
  if (const image::NativeCode* native = findNative(image, variant, kernel)) return NativeLibrary(*native);
  image::Request request;
  request.action = image::Action::Specialise;
  request.images = {binary};
  request.variant = variant;
  request.kernel = kernel;
  image::Response response = compile(std::move(request));
  if (response.status == image::Status::Success) {
    auto rebuilt = Binary::parse(std::move(response.image));
    if (const image::NativeCode* native = findNative(rebuilt->image, variant, kernel))
      return NativeLibrary(*native);
  }
  if (response.log.ends_with('\n')) response.log.pop_back();
  throw Error(CL_OUT_OF_RESOURCES,
              "the image has no native code that fits this CPU, and none could be built\n" + response.log);
}

class CpuKernel final : public DeviceKernel {
public:
  /// `owner` holds `binary` and `library`.
  CpuKernel(DeviceProgram& owner, const std::string& binary, const NativeLibrary& library,
            const std::string& name)
      : owner_(owner), binary_(binary), library_(library), base_(library.kernel(name)) {}

  const image::KernelCode& code() const override { return base_.code; }

  Extent chooseLocalSize(const Device& device, const NdRange& range) const override {
    return defaultLocalSize(range.globalSize, base_.code, device.limits().computeUnits);
  }

  std::unique_ptr<Job> prepareLaunch(const Device& device, const Kernel& kernel,
                                     const NdRange& range) override {
    return makeLaunch(owner_, select(range), cost_, kernel, range, device.limits().computeUnits);
  }

private:
  /// Without a library, `failure` says why.
  struct Specialisation {
    std::optional<NativeLibrary> library;
    LoadedKernel kernel;
    std::string failure;
  };

  const LoadedKernel& select(const NdRange& range) {
    image::Variant variant;
    for (size_t i = 0; i < 3; ++i)
      variant.wideIds |= range.offset[i] + range.globalSize[i] > abi::narrowIdLimit;
    if (gainsFromFusing(range)) {
      image::Variant fused = variant;
      std::ranges::copy(range.localSize, fused.localSize.begin());
      if (const Specialisation& special = specialise(fused); special.library) return special.kernel;
    }
    if (!variant.wideIds) return base_;
    const Specialisation& special = specialise(variant);
    if (!special.library) throw Error(CL_OUT_OF_RESOURCES, special.failure);
    return special.kernel;
  }

  bool gainsFromFusing(const NdRange& range) {
    size_t row = base_.code.vectorDimension;
    if (!base_.code.fusesInVariant || range.localSize[row] >= narrowGroup ||
        range.localSize[row] >= range.globalSize[row] || !range.isUniform())
      return false;
    uint64_t items = range.globalSize[0] * range.globalSize[1] * range.globalSize[2];
    if (items >= largeLaunchItems) return true;
    // The variant makes the kernel quicker, which must not turn the verdict round.
    if (cost_.nanosecondsFor(items) >= largeLaunchNanoseconds) isSlow_ = true;
    return isSlow_;
  }

  const Specialisation& specialise(const image::Variant& variant) {
    std::lock_guard lock(mutex_);
    auto [entry, isNew] = variants_.try_emplace(variant);
    Specialisation& special = entry->second;
    if (!isNew) return special;
    try {
      NativeLibrary library = loadOrBuild(Binary::parse(binary_)->image, binary_, variant, base_.code.name);
      library.shareVariablesOf(library_);
      special.kernel = library.kernel(base_.code.name);
      special.library = std::move(library);
    } catch (const std::exception& error) {
      special.failure = error.what();
    }
    return special;
  }

  DeviceProgram& owner_;
  const std::string& binary_;
  const NativeLibrary& library_;
  LoadedKernel base_;
  CostEstimate cost_;
  std::atomic<bool> isSlow_ = false;
  Mutex mutex_;
  std::map<image::Variant, Specialisation> variants_;
};

class CpuProgram final : public DeviceProgram {
public:
  CpuProgram(const image::Image& image, const std::string& binary)
      : binary_(binary), library_(loadOrBuild(image, binary, {}, {})) {
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, binary_, library_, info.name);
    if (library_.hasKernel(abi::constructorKernel)) runOnce(library_.kernel(abi::constructorKernel));
  }

  DeviceKernel& kernel(std::string_view name) override { return kernels_.find(name)->second; }

private:
  std::string binary_;
  NativeLibrary library_;
  std::map<std::string, CpuKernel, std::less<>> kernels_;
};

} // namespace

Ref<DeviceProgram> loadProgram(const image::Image& image, const std::string& binary) {
  return new CpuProgram(image, binary);
}

} // namespace weft::cpu
