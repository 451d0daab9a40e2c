#include "devices/gpu/cuda/cuda_driver.h"

#include "base/os/files.h"
#include "devices/gpu/cuda/graph_chain.h"
#include "devices/gpu/cuda/ptx_version.h"
#include "devices/gpu/cuda/textures.h"
#include "runtime/objects/error.h"

#include <bit>
#include <map>
#include <mutex>

namespace weft::cuda {
namespace {

using namespace gpu;

using LibraryHandle = struct LibraryTag*;

constexpr uint32_t oldestArchitecture = 70;
constexpr cl_uint nvidiaVendorId = 0x10de;

// NOLINTBEGIN(performance-enum-size): the driver takes `int`s.
enum class Attribute : int {
  MaxBlockDepth = 4,
  MaxGridWidth = 5,
  MaxGridHeight = 6,
  MaxGridDepth = 7,
  SharedBytes = 8,
  WarpSize = 10,
  RegistersPerBlock = 12,
  Kilohertz = 13,
  OverlapsCopies = 15,
  Multiprocessors = 16,
  LimitsKernelTime = 17,
  IsIntegrated = 18,
  PciBus = 33,
  PciSlot = 34,
  CacheBytes = 38,
  ThreadsPerMultiprocessor = 39,
  CopyEngines = 40,
  PciDomain = 50,
  MajorVersion = 75,
  MinorVersion = 76,
  ConcurrentManagedAccess = 89,
  SharedBytesOnRequest = 97,
};
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
// NOLINTEND(performance-enum-size)

constexpr int maxDynamicSharedBytes = 8;

/// The queries of `cl_nv_device_attribute_query`, which are numbered from here. The last four are not in its
/// text, but NVIDIA's platform answers them and programs ask.
constexpr cl_device_info firstQuery = 0x4000;
constexpr std::array queries{Attribute::MajorVersion, Attribute::MinorVersion,   Attribute::RegistersPerBlock,
                             Attribute::WarpSize,     Attribute::OverlapsCopies, Attribute::LimitsKernelTime,
                             Attribute::IsIntegrated, Attribute::CopyEngines,    Attribute::PciBus,
                             Attribute::PciSlot,      Attribute::PciDomain};

std::string targetFor(uint32_t architecture) {
  constexpr std::array<uint32_t, 9> known{70, 75, 80, 86, 87, 89, 90, 100, 120};
  return "nvptx:sm_" +
         std::to_string(*std::prev(std::upper_bound(known.begin() + 1, known.end(), architecture)));
}

/// PTX for an architecture also serves later ones, unless its name ends in a letter.
uint32_t rankOn(const Card& card, const image::NativeCode& code) {
  if (code.triple != abi::nvptxTriple || !code.cpu.starts_with("sm_")) return 0;
  char* end = nullptr;
  unsigned long architecture = std::strtoul(&code.cpu[3], &end, 10);
  return architecture == card.architecture || (architecture < card.architecture && *end == '\0')
             ? architecture
             : 0;
}

class CudaDriver final : public Driver {
public:
  explicit CudaDriver(SharedLibrary library) : Driver(std::move(library)) {
    find(allocate, "cuMemAlloc_v2");
    find(allocateManaged, "cuMemAllocManaged");
    find(free, "cuMemFree_v2");
    find(allocatePinned, "cuMemHostAlloc");
    find(freePinned, "cuMemFreeHost");
    find(prefetch, "cuMemPrefetchAsync");
    find(pin, "cuMemHostRegister_v2");
    find(unpin, "cuMemHostUnregister");
    find(fillBytes, "cuMemsetD8Async");
    find(fillShorts, "cuMemsetD16Async");
    find(fillWords, "cuMemsetD32Async");
    find(unloadModule_, "cuModuleUnload");
    find(function, "cuModuleGetFunction");
    find(variable, "cuModuleGetGlobal_v2");
    find(functionAttribute, "cuFuncGetAttribute");
    find(residentBlocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    find(launchKernel, "cuLaunchKernel");
    find(createStream, "cuStreamCreate");
    find(destroyStream, "cuStreamDestroy_v2");
    find(awaitStream, "cuStreamSynchronize");
    find(waitInStream, "cuStreamWaitEvent");
    find(createEvent, "cuEventCreate");
    find(destroyEvent, "cuEventDestroy_v2");
    find(recordEvent, "cuEventRecord");
    find(queryEvent, "cuEventQuery");
    find(millisecondsBetween, "cuEventElapsedTime");
    find(beginCapture, "cuStreamBeginCapture_v2");
    find(endCapture, "cuStreamEndCapture");
    find(destroyGraph, "cuGraphDestroy");
    find(prepareGraph, "cuGraphInstantiateWithFlags");
    find(launchGraph, "cuGraphLaunch");
    find(destroyReadyGraph, "cuGraphExecDestroy");
    find(graphFunctions_.create, "cuGraphCreate");
    find(graphFunctions_.addKernel, "cuGraphAddKernelNode");
    find(graphFunctions_.setKernel, "cuGraphExecKernelNodeSetParams");
    find(init_, "cuInit");
    find(readVersion_, "cuDriverGetVersion");
    find(errorName_, "cuGetErrorName");
    find(errorText_, "cuGetErrorString");
    find(deviceCount_, "cuDeviceGetCount");
    find(device_, "cuDeviceGet");
    find(deviceName_, "cuDeviceGetName");
    find(deviceUuid_, "cuDeviceGetUuid");
    find(deviceBytes_, "cuDeviceTotalMem_v2");
    find(deviceAttribute_, "cuDeviceGetAttribute");
    find(retainContext_, "cuDevicePrimaryCtxRetain");
    find(pushContext_, "cuCtxPushCurrent_v2");
    find(popContext_, "cuCtxPopCurrent_v2");
    find(copy_, "cuMemcpyAsync");
    find(textureFunctions_.createArray, "cuArray3DCreate_v2");
    find(textureFunctions_.destroyArray, "cuArrayDestroy");
    find(textureFunctions_.create, "cuTexObjectCreate");
    find(textureFunctions_.destroy, "cuTexObjectDestroy");
    find(textureFunctions_.copyBox, "cuMemcpy3DAsync_v2");
    find(loadModule_, "cuModuleLoadDataEx");
    findIfThere(loadLibrary_, "cuLibraryLoadData");
    findIfThere(moduleOfLibrary_, "cuLibraryGetModule");
    findIfThere(unloadLibrary_, "cuLibraryUnload");
    find(setFunctionAttribute_, "cuFuncSetAttribute");
  }

  bool start() { return hasAllFunctions() && init_(0) == success && readVersion_(&version_) == success; }

  std::vector<Card> cards() const override {
    std::vector<Card> cards;
    int count = 0;
    deviceCount_(&count);
    for (int ordinal = 0, number = 0; ordinal < count; ++ordinal)
      if (device_(&number, ordinal) == success) cards.push_back(describe(number));
    std::erase_if(cards, [](const Card& card) { return card.architecture < oldestArchitecture; });
    return cards;
  }

  std::span<const abi::Feature> extensions() const override { return abi::nvidiaExtensions; }
  std::optional<cl_uint> query(const Card& card, cl_device_info name) const override {
    if (name - firstQuery >= queries.size()) return std::nullopt;
    return attribute(card.number, queries[name - firstQuery]);
  }

  Result openContext(ContextHandle* context, const Card& card) const override {
    return retainContext_(context, card.number);
  }
  Result enter(ContextHandle context, ContextHandle*) const override { return pushContext_(context); }
  void leave(ContextHandle outer) const override { popContext_(&outer); }

  Result copy(Address target, Address source, size_t size, StreamHandle stream) const override {
    return copy_(target, source, size, stream);
  }
  Result copyBox(const BoxEnd& target, const BoxEnd& source, const Extent& region,
                 StreamHandle stream) const override {
    BoxCopy box{endOf(source, region), endOf(target, region), region[0], region[1], region[2]};
    return textureFunctions_.copyBox(&box, stream);
  }

  uint64_t rank(const Card& card, const image::NativeCode& code) const override {
    uint32_t rank = rankOn(card, code);
    return rank != 0 && cudaVersionFor(code.library) <= version_ ? rank : 0;
  }
  void checkAge(const Card& card, const image::NativeCode& code) const override {
    if (int needed = cudaVersionFor(code.library); rankOn(card, code) != 0 && needed > version_)
      throw Error(CL_OUT_OF_RESOURCES, "the PTX for " + code.cpu + " needs a driver for CUDA " +
                                           cudaVersionName(needed) +
                                           " or later, but NVIDIA's driver here is for CUDA " +
                                           cudaVersionName(version_) + "; update the driver");
  }

  std::string idleCode() const override {
    return ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry idle() { ret; }\n";
  }
  /// The driver turns the PTX into machine code, or finds that in its own cache.
  ModuleHandle loadModule(const std::string& code) const override {
    std::array<char, 4096> log{};
    std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
    std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
    ModuleHandle module = nullptr;
    LibraryHandle library = nullptr;
    // While the driver compiles a module it holds up every thread's launches, but not for one of CUDA 12's
    // libraries.
    Result result = loadLibrary_
                        ? loadLibrary_(&library, code.c_str(), options.data(), values.data(), options.size(),
                                       nullptr, nullptr, 0)
                        : loadModule_(&module, code.c_str(), options.size(), options.data(), values.data());
    if (result == success && library) {
      result = moduleOfLibrary_(&module, library);
      if (result != success) unloadLibrary_(library);
    }
    check(result, (std::string(log.data()) + (log[0] ? "\n" : "") + "loading the program").c_str());
    if (std::lock_guard lock(mutex_); library) libraries_[module] = library;
    return module;
  }
  void unloadModule(ModuleHandle module) const override {
    std::unique_lock lock(mutex_);
    auto owner = libraries_.extract(module);
    lock.unlock();
    owner ? unloadLibrary_(owner.mapped()) : unloadModule_(module);
  }
  Result allowLocalBytes(FunctionHandle function, uint32_t bytes) const override {
    return setFunctionAttribute_(function, maxDynamicSharedBytes, static_cast<int>(bytes));
  }
  Result launch(const KernelCall& call, StreamHandle stream) const override {
    void* parameter = call.arguments.data();
    return launchKernel(call.function, call.blocks[0], call.blocks[1], call.blocks[2], call.threads[0],
                        call.threads[1], call.threads[2], call.localBytes, stream, &parameter, nullptr);
  }
  std::unique_ptr<Textures> makeTextures(const ImageObject& image, Address texels) const override {
    return cuda::makeTextures(*this, textureFunctions_, image, texels);
  }
  std::unique_ptr<Chain> makeChain() const override { return makeGraphChain(*this, graphFunctions_); }

private:
  std::pair<const char*, const char*> explain(Result result) const override {
    std::pair<const char*, const char*> words{};
    errorText_(result, &words.first);
    errorName_(result, &words.second);
    return words;
  }

  uint32_t attribute(int number, Attribute which) const {
    int value = 0;
    deviceAttribute_(&value, which, number);
    return value;
  }

  Card describe(int number) const {
    using enum Attribute;
    auto get = [&](Attribute which) { return attribute(number, which); };
    std::array<char, 256> name{};
    deviceName_(name.data(), name.size() - 1, number);
    std::array<uint8_t, 16> uuid{};
    deviceUuid_(uuid.data(), number);
    size_t bytes = 0;
    deviceBytes_(&bytes, number);
    uint32_t architecture = get(MajorVersion) * 10 + get(MinorVersion);
    return {.number = number,
            .target = targetFor(architecture),
            .architecture = architecture,
            .description = {.name = name.data(),
                            .vendor = "NVIDIA Corporation",
                            .vendorId = nvidiaVendorId,
                            .clockMegahertz = get(Kilohertz) / 1000,
                            .cacheLineBytes = 128,
                            .cacheBytes = get(CacheBytes),
                            .vectorBytes = 1,
                            .localMemoryType = CL_LOCAL,
                            .sharesPagesOnDemand = get(ConcurrentManagedAccess) != 0,
                            .hasDotProduct = true,
                            .uuid = uuid},
            .grids = {{get(MaxGridWidth), get(MaxGridHeight), get(MaxGridDepth)},
                      get(MaxBlockDepth),
                      get(Multiprocessors),
                      get(WarpSize)},
            .memoryBytes = bytes,
            .localBytes = get(SharedBytesOnRequest),
            .usualLocalBytes = get(SharedBytes),
            .threadsPerMultiprocessor = get(ThreadsPerMultiprocessor)};
  }

  int version_ = 0;
  mutable Mutex mutex_;
  mutable std::map<ModuleHandle, LibraryHandle> libraries_;
  GraphFunctions graphFunctions_{};
  TextureFunctions textureFunctions_{};
  Result (*init_)(unsigned) = nullptr;
  Result (*readVersion_)(int*) = nullptr;
  Result (*errorName_)(Result, const char**) = nullptr;
  Result (*errorText_)(Result, const char**) = nullptr;
  Result (*deviceCount_)(int*) = nullptr;
  Result (*device_)(int*, int) = nullptr;
  Result (*deviceName_)(char*, int, int) = nullptr;
  Result (*deviceUuid_)(uint8_t*, int) = nullptr;
  Result (*deviceBytes_)(size_t*, int) = nullptr;
  Result (*deviceAttribute_)(int*, Attribute, int) = nullptr;
  Result (*retainContext_)(ContextHandle*, int) = nullptr;
  Result (*pushContext_)(ContextHandle) = nullptr;
  Result (*popContext_)(ContextHandle*) = nullptr;
  Result (*copy_)(Address, Address, size_t, StreamHandle) = nullptr;
  Result (*loadModule_)(ModuleHandle*, const void*, unsigned, JitOption*, void**) = nullptr;
  Result (*unloadModule_)(ModuleHandle) = nullptr;
  Result (*loadLibrary_)(LibraryHandle*, const void*, JitOption*, void**, unsigned, void*, void**,
                         unsigned) = nullptr;
  Result (*moduleOfLibrary_)(ModuleHandle*, LibraryHandle) = nullptr;
  Result (*unloadLibrary_)(LibraryHandle) = nullptr;
  Result (*setFunctionAttribute_)(FunctionHandle, int, int) = nullptr;
};

} // namespace

const Driver* loadDriver() {
  auto driver = std::make_unique<CudaDriver>(SharedLibrary::ofSystem("libcuda.so.1"));
  return driver->start() ? driver.release() : nullptr;
}

bool hasDeviceFile() {
  // On Linux, under WSL, and on Tegra.
  return std::ranges::any_of(std::array{"/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"}, exists);
}

} // namespace weft::cuda
