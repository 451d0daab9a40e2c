#include "devices/gpu/cuda/cuda_program.h"

#include "devices/gpu/cuda/launch.h"
#include "devices/gpu/cuda/ptx_version.h"
#include "runtime/build/specialise.h"
#include "runtime/objects/error.h"
#include "runtime/objects/kernel.h"

#include <bit>
#include <cstring>
#include <list>
#include <map>
#include <mutex>

namespace weft::cuda {
namespace {

/// Larger blocks fill a multiprocessor no better, and end less evenly.
constexpr int largestChosenBlock = 256;

/// PTX for an architecture also serves later ones, unless its name ends in a letter.
uint32_t rankOn(const Gpu& gpu, const image::NativeCode& code) {
  if (code.triple != abi::nvptxTriple || !code.cpu.starts_with("sm_")) return 0;
  char* end = nullptr;
  unsigned long architecture = std::strtoul(&code.cpu[3], &end, 10);
  return architecture == gpu.architecture() || (architecture < gpu.architecture() && *end == '\0')
             ? architecture
             : 0;
}

int driverVersion() {
  int version = 0;
  check(driver().version(&version), "asking for the driver's version");
  return version;
}

/// Throws if the image has code for the card that only the driver's age keeps from running.
void checkDriverFor(const Gpu& gpu, const image::Image& image) {
  for (const image::NativeCode& code : image.natives)
    if (int needed = cudaVersionFor(code.library); rankOn(gpu, code) != 0 && needed > driverVersion())
      throw Error(CL_OUT_OF_RESOURCES, "the PTX for " + code.cpu + " needs a driver for CUDA " +
                                           cudaVersionName(needed) +
                                           " or later, but NVIDIA's driver here is for CUDA " +
                                           cudaVersionName(driverVersion()) + "; update the driver");
}

/// `kernel` is empty for all of them.
image::NativeCode obtainCode(const Gpu& gpu, const image::Image& image, const std::string& binary,
                             const image::Variant& variant, const std::string& kernel) {
  CodeWanted wanted{variant, kernel, targetFor(gpu)};
  auto rank = [&](const image::NativeCode& code) {
    return rankOn(gpu, code) != 0 && cudaVersionFor(code.library) <= driverVersion() ? rankOn(gpu, code) : 0;
  };
  if (const image::NativeCode* stored = findCode(image, wanted, rank)) return *stored;
  Specialised rebuilt = specialise(binary, wanted);
  if (const image::NativeCode* code = findCode(rebuilt.image, wanted, rank)) return *code;
  checkDriverFor(gpu, rebuilt.image);
  checkDriverFor(gpu, image);
  throw Error(CL_OUT_OF_RESOURCES,
              "the image lacks code for " + targetFor(gpu) + ", and none could be built\n" + rebuilt.log);
}

/// PTX, which the driver has turned into machine code or found in its own cache.
class Module {
public:
  Module(Gpu& gpu, const image::NativeCode& code)
      : gpu_(gpu), kernels_(code.kernels), variant_(code.variant), variableCount_(code.variableCount) {
    Gpu::Current current(gpu);
    std::array<char, 4096> log{};
    std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
    std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
    Result result =
        driver().loadModule(&handle_, code.library.c_str(), options.size(), options.data(), values.data());
    check(result, (std::string(log.data()) + (log[0] ? "\n" : "") + "loading the program").c_str());
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() {
    gpu_.attempt([&] { driver().unloadModule(handle_); });
  }

  bool hasKernel(const std::string& name) const {
    return std::ranges::count(kernels_, name, &image::KernelCode::name) != 0;
  }

  LoadedKernel kernel(const std::string& name) const {
    auto code = std::ranges::find(kernels_, name, &image::KernelCode::name);
    if (code == kernels_.end() || code->vectorDimension > 2)
      throw Error(CL_INVALID_BINARY, "the image does not describe the kernel '" + name + "'");
    Gpu::Current current(gpu_);
    LoadedKernel loaded{*code, variant_, entry(abi::entryNameOnGpu(abi::gpuEntryPrefix, name), *code), {}};
    if (code->gpu.itemsPerThread > 1)
      loaded.coarse = entry(abi::entryNameOnGpu(abi::gpuCoarsePrefix, name), *code);
    int threads = 0;
    int privateBytes = 0;
    check(driver().functionAttribute(&threads, FunctionAttribute::MaxThreads, loaded.plain.function),
          "examining a kernel");
    check(driver().functionAttribute(&privateBytes, FunctionAttribute::PrivateBytes, loaded.plain.function),
          "examining a kernel");
    if (!code->gpu.ignoresGroups) loaded.code.maxWorkGroupSize = threads;
    loaded.code.privateBytes = privateBytes;
    return loaded;
  }

  void shareVariablesOf(const Module& general) {
    if (variableCount_ != 0)
      gpu_.copy(variableTable(), general.variableTable(), variableCount_ * sizeof(Address));
  }

private:
  Entry entry(const std::string& symbol, const image::KernelCode& code) const {
    Entry entry;
    check(driver().function(&entry.function, handle_, symbol.c_str()), "finding a kernel");
    // The padding between local arguments may pass the usual limit.
    if (!code.gpu.ignoresGroups)
      check(driver().setFunctionAttribute(
                entry.function, FunctionAttribute::MaxDynamicSharedBytes,
                static_cast<int>(gpu_.attribute(DeviceAttribute::SharedBytesOnRequest))),
            "preparing a kernel");
    int blocks = 0;
    int threads = 0;
    driver().bestBlockSize(&blocks, &threads, entry.function, nullptr, code.localBytes, largestChosenBlock);
    entry.bestBlock = std::max(threads, 1);
    return entry;
  }

  Address variableTable() const {
    Gpu::Current current(gpu_);
    Address address = 0;
    size_t size = 0;
    check(driver().variable(&address, &size, handle_, abi::gpuVariableTable),
          "finding the program's variables");
    require(size == variableCount_ * sizeof(Address), CL_INVALID_BINARY);
    return address;
  }

  Gpu& gpu_;
  ModuleHandle handle_ = nullptr;
  std::vector<image::KernelCode> kernels_;
  image::Variant variant_;
  uint32_t variableCount_;
};

image::Variant variantFor(const Kernel& kernel, const NdRange& range) {
  image::Variant variant;
  variant.wideIds = range.needsWideIds();
  for (size_t i = 0; i < kernel.arguments().size(); ++i) {
    const image::KernelArgument& argument = kernel.info().arguments[i];
    if (argument.kind != image::ArgumentKind::Global && argument.kind != image::ArgumentKind::Constant)
      continue;
    // Only shared memory, or a buffer made from it, lies where the application says.
    Address address = 0;
    std::memcpy(&address, &kernel.values()[argument.offset], sizeof address);
    if (const Buffer* buffer = kernel.arguments()[i].buffer; buffer && !buffer->residence())
      address = reinterpret_cast<uintptr_t>(buffer->data());
    variant.hasUnalignedPointers |= address % abi::gpuPointerAlignment != 0;
  }
  return variant;
}

class CudaProgram final : public DeviceProgram {
public:
  CudaProgram(Gpu& gpu, const gpu::GridLimits& limits, const image::Image& image, const std::string& binary)
      : gpu_(gpu), limits_(limits), binary_(binary), general_(gpu, obtainCode(gpu, image, binary, {}, {})) {
    for (const image::KernelInfo& info : image.kernels)
      kernels_.try_emplace(info.name, *this, general_.kernel(info.name));
    if (general_.hasKernel(abi::constructorKernel)) construct();
  }

  DeviceKernel& kernel(std::string_view name) override { return kernels_.find(name)->second; }

private:
  class CudaKernel final : public DeviceKernel {
  public:
    CudaKernel(CudaProgram& owner, LoadedKernel general) : owner_(owner), general_(std::move(general)) {}

    const image::KernelCode& code() const override { return general_.code; }
    Extent chooseLocalSize(const Device&, const Kernel&, const NdRange& range) override {
      if (general_.code.gpu.ignoresGroups) return {1, 1, 1};
      return gpu::chooseBlock(range.globalSize, general_.code.vectorDimension, general_.plain.bestBlock, true,
                              owner_.limits_);
    }
    std::unique_ptr<Job> prepareLaunch(const Device&, const Kernel& kernel, const NdRange& range) override {
      image::Variant variant = variantFor(kernel, range);
      return makeLaunch(owner_.gpu_, owner_.limits_, owner_,
                        variant == image::Variant() ? general_ : obtain(variant), kernel, range);
    }

  private:
    const LoadedKernel& obtain(const image::Variant& variant) {
      std::lock_guard lock(mutex_);
      if (auto found = variants_.find(variant); found != variants_.end()) return found->second;
      const std::string& name = general_.code.name;
      Module& module =
          modules_.emplace_back(owner_.gpu_, obtainCode(owner_.gpu_, Binary::parse(owner_.binary_)->image,
                                                        owner_.binary_, variant, name));
      module.shareVariablesOf(owner_.general_);
      return variants_.emplace(variant, module.kernel(name)).first->second;
    }

    CudaProgram& owner_;
    LoadedKernel general_;
    Mutex mutex_;
    std::list<Module> modules_;
    std::map<image::Variant, LoadedKernel> variants_;
  };

  void construct() {
    FunctionHandle function = general_.kernel(abi::constructorKernel).plain.function;
    abi::GpuLaunch launch = gpu::coverWithGrids({}, limits_).front().launch;
    void* parameter = &launch;
    Gpu::Current current(gpu_);
    check(driver().launch(function, 1, 1, 1, 1, 1, 1, 0, nullptr, &parameter, nullptr),
          "constructing the program's objects");
    check(driver().awaitStream(nullptr), "constructing the program's objects");
  }

  Gpu& gpu_;
  const gpu::GridLimits& limits_;
  std::string binary_;
  Module general_;
  std::map<std::string, CudaKernel, std::less<>> kernels_;
};

} // namespace

std::string targetFor(const Gpu& gpu) {
  constexpr std::array<uint32_t, 9> known{70, 75, 80, 86, 87, 89, 90, 100, 120};
  return "nvptx:sm_" +
         std::to_string(*std::prev(std::upper_bound(known.begin() + 1, known.end(), gpu.architecture())));
}

Ref<DeviceProgram> loadProgram(Gpu& gpu, const gpu::GridLimits& limits, const image::Image& image,
                               const std::string& binary) {
  return new CudaProgram(gpu, limits, image, binary);
}

} // namespace weft::cuda
