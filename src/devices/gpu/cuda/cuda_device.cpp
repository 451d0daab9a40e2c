#include "devices/gpu/cuda/cuda_device.h"

#include "base/os/files.h"
#include "devices/gpu/cuda/cuda_program.h"
#include "devices/gpu/cuda/transfer.h"
#include "host/pool/thread_pool.h"
#include "host/pool/transfer.h"
#include "host/resources.h"
#include "runtime/objects/queue.h"

namespace weft::cuda {
namespace {

constexpr uint32_t oldestArchitecture = 70;
constexpr cl_uint nvidiaVendorId = 0x10de;

class CudaDevice final : public Device {
public:
  CudaDevice(int number, bool managesMemory)
      : gpu_(std::make_unique<Gpu>(number, managesMemory)), target_(targetFor(*gpu_)) {
    using enum DeviceAttribute;
    auto get = [&](DeviceAttribute which) { return gpu_->attribute(which); };
    size_t bytes = 0;
    driver().deviceBytes(&bytes, number);
    // Each buffer has a copy on the host too.
    bytes = std::min<size_t>(bytes, host::usableMemory());
    limits_ = {.computeUnits = get(Multiprocessors),
               .maxWorkGroupSize = abi::maxGpuGroupSize,
               .maxItemSizes = {abi::maxGpuGroupSize, abi::maxGpuGroupSize, get(MaxBlockDepth)},
               .globalMemoryBytes = bytes,
               .maxAllocationBytes = bytes / 2,
               .localMemoryBytes = get(SharedBytes),
               .images = {}};
    grids_ = {
        {get(MaxGridWidth), get(MaxGridHeight), get(MaxGridDepth)}, get(MaxBlockDepth), get(Multiprocessors)};
    std::array<char, 256> name{};
    driver().deviceName(name.data(), name.size() - 1, number);
    description_ = {.name = name.data(),
                    .vendor = "NVIDIA Corporation",
                    .vendorId = nvidiaVendorId,
                    .clockMegahertz = get(Kilohertz) / 1000,
                    .cacheLineBytes = 128,
                    .cacheBytes = get(CacheBytes),
                    .vectorBytes = 1,

                    .localMemoryType = CL_LOCAL,
                    .sharesPagesOnDemand = managesMemory};
  }

  cl_device_type type() const override { return CL_DEVICE_TYPE_GPU; }
  const Capabilities& capabilities() const override {
    // Of the 4096 bytes that a kernel takes, some go to the launch's sizes and the arguments' padding.
    static constexpr Capabilities own{
        .language = abi::partsOnGpus, .warpSize = 32, .maxParameterBytes = 2048};
    return own;
  }
  const DeviceLimits& limits() const override { return limits_; }
  const DeviceDescription& description() const override { return description_; }
  DeviceMemory* memory() const override { return gpu_.get(); }
  Ref<Counted> makeQueueState() override { return new Stream(*gpu_); }
  void address(image::Request& request) const override { request.target = target_; }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    return loadProgram(*gpu_, grids_, image, binary);
  }
  void initialise(std::byte* target, const void* source, size_t size) override {
    host::copyByFirstTouch(target, static_cast<const std::byte*>(source), size,
                           host::ThreadPool::root().placement());
  }
  std::unique_ptr<Job> prepareCopy(CopyEnd target, CopyEnd source, const Extent& region) override {
    return makeCopy(*gpu_, std::move(target), std::move(source), region);
  }
  std::unique_ptr<Job> prepareFill(CopyEnd target, size_t size, std::span<const std::byte> pattern) override {
    return makeFill(*gpu_, std::move(target), size, pattern);
  }
  std::unique_ptr<Job> preparePrefetch(const void* address, size_t size, bool toHost) override {
    if (!description_.sharesPagesOnDemand) return nullptr;
    return makePrefetch(address, size, toHost ? theHost : gpu_->number());
  }
  std::unique_ptr<Job> prepareCall(std::function<void()> function) override {
    return host::makeCall(std::move(function));
  }

  void flush() override {}
  void helpUntilEnded(const Event& event) override {
    static_cast<Stream&>(*event.queue()->deviceState()).helpUntilEnded(event);
    // It may be waiting for another device.
    if (!event.hasEnded()) host::ThreadPool::root().flush();
  }

private:
  std::unique_ptr<Gpu> gpu_;
  std::string target_;
  DeviceLimits limits_{};
  gpu::GridLimits grids_{};
  DeviceDescription description_;
};

/// The driver's numbers of the cards that are recent enough.
std::vector<int> usableCards() {
  std::vector<int> cards;
  int count = 0;
  if (!loadDriver() || driver().deviceCount(&count) != success) return cards;
  for (int ordinal = 0, number = 0; ordinal < count; ++ordinal)
    if (driver().device(&number, ordinal) == success && Gpu(number).architecture() >= oldestArchitecture)
      cards.push_back(number);
  return cards;
}

std::atomic<bool> hasLooked = false;

} // namespace

const std::vector<Device*>& devices() {
  static const auto* devices = [] {
    auto* list = new std::vector<Device*>;
    std::vector<int> cards = usableCards();
    // A block that one card allocates is open to all.
    bool managesMemory = std::ranges::all_of(cards, [](int number) {
      return Gpu(number).attribute(DeviceAttribute::ConcurrentManagedAccess) != 0;
    });
    for (int number : cards) list->push_back(new CudaDevice(number, managesMemory));
    hasLooked = true;
    return list;
  }();
  return *devices;
}

bool mayHaveDevices() {
  if (hasLooked) return !devices().empty();
  // The driver's device file: on Linux, under WSL, and on Tegra.
  return std::ranges::any_of(std::array{"/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"}, exists);
}

} // namespace weft::cuda
