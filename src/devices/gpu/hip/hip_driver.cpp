#include "devices/gpu/hip/hip_driver.h"

#include "abi/amdgcn.h"
#include "base/os/process.h"
#include "devices/gpu/hip/properties.h"

#include <bit>
#include <cstdio>

namespace weft::hip {
namespace {

using namespace gpu;

constexpr cl_uint amdVendorId = 0x1002;
constexpr std::string_view family = "amdgcn:";
/// `hipMemcpyKind`. The first two combine, and with the last the addresses say where each end is.
constexpr int toDevice = 1;
constexpr int fromDevice = 2;
constexpr int anyDirection = 4;
/// `HIP_LAUNCH_PARAM_BUFFER_POINTER`, `_BUFFER_SIZE` and `_END`.
constexpr uintptr_t bufferTag = 1;
constexpr uintptr_t sizeTag = 2;
constexpr uintptr_t endTag = 3;

/// HIP has a current device where CUDA has a current context.
ContextHandle contextOf(int number) { return std::bit_cast<ContextHandle>(intptr_t{number} + 1); }
int numberOf(ContextHandle context) { return static_cast<int>(std::bit_cast<intptr_t>(context) - 1); }

Card describe(int number, const Properties& properties) {
  std::string_view architecture = properties.architecture.data();
  // Weft's code runs with either setting of the features that follow the model.
  std::string model(architecture.substr(0, architecture.find(':')));
  bool widens = properties.warpSize == 32 && environmentVariable("WEFT_HIP_LANES") == "64";
  auto get = [](int value) { return static_cast<uint32_t>(value); };
  const auto& [width, height, depth] = properties.largestGrid;
  return {.number = number,
          .target = std::string(family) + model + (widens ? abi::wideWaveSuffix : ""),
          .description = {.name = properties.name[0] ? properties.name.data() : model,
                          .vendor = "Advanced Micro Devices, Inc.",
                          .vendorId = amdVendorId,
                          .clockMegahertz = get(properties.kilohertz) / 1000,
                          .cacheLineBytes = properties.warpSize == 32 ? 128U : 64U,
                          .cacheBytes = get(properties.cacheBytes),
                          .vectorBytes = 1,
                          .localMemoryType = CL_LOCAL,
                          // Without XNACK a kernel cannot wait for a page.
                          .sharesPagesOnDemand = properties.hasConcurrentManagedAccess != 0 &&
                                                 architecture.find("xnack+") != std::string_view::npos,
                          .uuid = properties.uuid},
          .grids = {.blocks = {get(width), get(height), get(depth)},
                    .blockDepth = get(properties.largestBlock[2]),
                    .multiprocessors = get(properties.multiprocessors),
                    .warp = widens ? 64 : get(properties.warpSize),
                    .threads = UINT32_MAX},
          .memoryBytes = properties.memoryBytes,
          .localBytes = static_cast<uint32_t>(properties.localBytes),
          .usualLocalBytes = static_cast<uint32_t>(properties.localBytes),
          .threadsPerMultiprocessor = get(properties.threadsPerMultiprocessor)};
}

class HipDriver final : public Driver {
public:
  explicit HipDriver(SharedLibrary library) : Driver(std::move(library)) {
    find(allocate, "hipMalloc");
    find(allocateManaged, "hipMallocManaged");
    find(free, "hipFree");
    find(allocatePinned, "hipHostMalloc");
    find(freePinned, "hipHostFree");
    find(prefetch, "hipMemPrefetchAsync");
    find(pin, "hipHostRegister");
    find(unpin, "hipHostUnregister");
    find(fillBytes, "hipMemsetD8Async");
    find(fillShorts, "hipMemsetD16Async");
    find(fillWords, "hipMemsetD32Async");
    find(unloadModule_, "hipModuleUnload");
    find(function, "hipModuleGetFunction");
    find(variable, "hipModuleGetGlobal");
    find(functionAttribute, "hipFuncGetAttribute");
    find(residentBlocks, "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor");
    find(launchKernel, "hipModuleLaunchKernel");
    find(createStream, "hipStreamCreateWithFlags");
    find(destroyStream, "hipStreamDestroy");
    find(awaitStream, "hipStreamSynchronize");
    find(waitInStream, "hipStreamWaitEvent");
    find(createEvent, "hipEventCreateWithFlags");
    find(destroyEvent, "hipEventDestroy");
    find(recordEvent, "hipEventRecord");
    find(queryEvent, "hipEventQuery");
    find(millisecondsBetween, "hipEventElapsedTime");
    find(beginCapture, "hipStreamBeginCapture");
    find(endCapture, "hipStreamEndCapture");
    find(destroyGraph, "hipGraphDestroy");
    find(prepareGraph, "hipGraphInstantiateWithFlags");
    find(launchGraph, "hipGraphLaunch");
    find(destroyReadyGraph, "hipGraphExecDestroy");
    find(init_, "hipInit");
    find(errorName_, "hipGetErrorName");
    find(errorText_, "hipGetErrorString");
    find(deviceCount_, "hipGetDeviceCount");
    find(properties_, "hipGetDevicePropertiesR0600");
    find(currentDevice_, "hipGetDevice");
    find(setDevice_, "hipSetDevice");
    find(copy_, "hipMemcpyAsync");
    find(copyRows_, "hipMemcpy2DAsync");
    find(loadModule_, "hipModuleLoadData");
  }

  /// Returns why it does not start, or null.
  const char* start() {
    if (!hasAllFunctions()) return "libamdhip64 lacks a function that Weft needs";
    Result result = init_(0);
    return result == success ? nullptr : errorText_(result);
  }

  std::vector<Card> cards() const override {
    std::vector<Card> cards;
    int count = 0;
    deviceCount_(&count);
    for (int number = 0; number < count; ++number)
      if (Properties properties{}; properties_(&properties, number) == success)
        cards.push_back(describe(number, properties));
    return cards;
  }

  Result openContext(ContextHandle* context, const Card& card) const override {
    *context = contextOf(card.number);
    return success;
  }
  Result enter(ContextHandle context, ContextHandle* outer) const override {
    int number = 0;
    if (Result result = currentDevice_(&number); result != success) return result;
    if (number == numberOf(context)) return success;
    *outer = contextOf(number);
    return setDevice_(numberOf(context));
  }
  void leave(ContextHandle outer) const override {
    if (outer) setDevice_(numberOf(outer));
  }

  Result copy(Address target, Address source, size_t size, StreamHandle stream) const override {
    return copy_(target, source, size, anyDirection, stream);
  }
  Result copyBox(const BoxEnd& target, const BoxEnd& source, const Extent& region,
                 StreamHandle stream) const override {
    // Left to find the direction, ROCm 6.0 adds the offset within pinned memory twice.
    int direction = (source.isOnDevice ? fromDevice : 0) | (target.isOnDevice ? toDevice : 0);
    Result result = success;
    for (size_t slice = 0; slice < region[2] && result == success; ++slice)
      result = copyRows_(target.address + slice * target.slicePitch, target.rowPitch,
                         source.address + slice * source.slicePitch, source.rowPitch, region[0], region[1],
                         direction, stream);
    return result;
  }

  /// Code serves one model, and the device has one size of sub-group.
  uint64_t rank(const Card& card, const image::NativeCode& code) const override {
    bool isWide = std::ranges::count(code.features, abi::wideWaveFeature) != 0;
    return code.triple == abi::amdgcnTriple &&
           card.target == std::string(family) + code.cpu + (isWide ? abi::wideWaveSuffix : "");
  }

  ModuleHandle loadModule(const std::string& code) const override {
    ModuleHandle module = nullptr;
    check(loadModule_(&module, code.data()), "loading the program");
    return module;
  }
  void unloadModule(ModuleHandle module) const override { unloadModule_(module); }
  /// HIP adds the hidden arguments that the code object lists.
  Result launch(const KernelCall& call, StreamHandle stream) const override {
    size_t size = call.arguments.size();
    std::array<void*, 5> buffer{std::bit_cast<void*>(bufferTag), call.arguments.data(),
                                std::bit_cast<void*>(sizeTag), &size, std::bit_cast<void*>(endTag)};
    return launchKernel(call.function, call.blocks[0], call.blocks[1], call.blocks[2], call.threads[0],
                        call.threads[1], call.threads[2], call.localBytes, stream, nullptr, buffer.data());
  }

private:
  std::pair<const char*, const char*> explain(Result result) const override {
    return {errorText_(result), errorName_(result)};
  }

  Result (*init_)(unsigned) = nullptr;
  const char* (*errorName_)(Result) = nullptr;
  const char* (*errorText_)(Result) = nullptr;
  Result (*deviceCount_)(int*) = nullptr;
  Result (*properties_)(Properties*, int) = nullptr;
  Result (*currentDevice_)(int*) = nullptr;
  Result (*setDevice_)(int) = nullptr;
  Result (*copy_)(Address, Address, size_t, int, StreamHandle) = nullptr;
  Result (*copyRows_)(Address, size_t, Address, size_t, size_t, size_t, int, StreamHandle) = nullptr;
  Result (*loadModule_)(ModuleHandle*, const void*) = nullptr;
  Result (*unloadModule_)(ModuleHandle) = nullptr;
};

} // namespace

const Driver* loadDriver() {
  const char* cause = "neither libamdhip64.so.7 nor libamdhip64.so.6 can be loaded";
  for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6", "/opt/rocm/lib/libamdhip64.so.7",
                           "/opt/rocm/lib/libamdhip64.so.6"}) {
    SharedLibrary library = SharedLibrary::ofSystem(name);
    if (!library) continue;
    auto driver = std::make_unique<HipDriver>(std::move(library));
    cause = driver->start();
    if (!cause) return driver.release();
    break;
  }
  std::fprintf(stderr, "weft: WEFT_DEVICES names 'hip', but HIP does not start: %s\n", cause);
  return nullptr;
}

} // namespace weft::hip
