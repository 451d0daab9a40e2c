#include "devices/gpu/common/gpu_device.h"

#include "devices/gpu/common/graph.h"
#include "devices/gpu/common/program.h"
#include "devices/gpu/common/transfer.h"
#include "host/pool/thread_pool.h"
#include "host/pool/transfer.h"
#include "host/resources.h"
#include "runtime/objects/queue.h"

namespace weft::gpu {
namespace {

DeviceLimits limitsOf(const Card& card) {
  // Each buffer has a copy on the host too.
  uint64_t bytes = std::min<uint64_t>(card.memoryBytes, host::usableMemory());
  return {.computeUnits = static_cast<cl_uint>(card.grids.multiprocessors),
          .maxWorkGroupSize = abi::maxGpuGroupSize,
          .maxItemSizes = {abi::maxGpuGroupSize, abi::maxGpuGroupSize, card.grids.blockDepth},
          .globalMemoryBytes = bytes,
          .maxAllocationBytes = bytes / 2,
          .localMemoryBytes = card.localBytes,
          .images = imageLimitsFor(bytes)};
}

class GpuDevice final : public Device {
public:
  GpuDevice(const Driver& driver, const Card& card)
      : gpu_(std::make_unique<Gpu>(driver, card)), limits_(limitsOf(card)),
        // Of the 4096 bytes that a kernel takes, some go to the launch's sizes and the arguments' padding.
        capabilities_{.language = abi::partsOnGpus, .warpSize = card.grids.warp, .maxParameterBytes = 2048} {}

  cl_device_type type() const override { return CL_DEVICE_TYPE_GPU; }
  const Capabilities& capabilities() const override { return capabilities_; }
  const DeviceLimits& limits() const override { return limits_; }
  const DeviceDescription& description() const override { return gpu_->card().description; }
  DeviceMemory* memory() const override { return gpu_.get(); }
  Ref<Counted> makeQueueState() override { return new Stream(*gpu_); }
  std::span<const abi::Feature> ownExtensions() const override { return gpu_->driver().extensions(); }
  std::optional<cl_uint> ownQuery(cl_device_info name) const override {
    return gpu_->driver().query(gpu_->card(), name);
  }
  void address(image::Request& request) const override { request.target = gpu_->card().target; }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    return loadProgram(*gpu_, image, binary);
  }
  Ref<RecordedCommand> joinSteps(std::span<const Ref<RecordedCommand>> steps) override {
    return makeGraph(*gpu_, steps);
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
    if (!description().sharesPagesOnDemand) return nullptr;
    return makePrefetch(address, size, toHost ? theHost : gpu_->card().number);
  }
  std::unique_ptr<Job> prepareMarker() override { return makeMarker(); }
  std::unique_ptr<Job> prepareCall(std::function<void()> function) override {
    return host::makeCall(std::move(function));
  }

  void flush() override {}
  void flushQueue(Queue& queue) override { static_cast<Stream&>(*queue.deviceState()).flush(); }
  void helpUntilEnded(const Event& event) override {
    static_cast<Stream&>(*event.queue()->deviceState()).helpUntilEnded(event);
    // It may be waiting for another device.
    if (!event.hasEnded()) host::ThreadPool::root().flush();
  }

private:
  std::unique_ptr<Gpu> gpu_;
  DeviceLimits limits_;
  Capabilities capabilities_;
};

} // namespace

std::vector<Device*> makeDevices(const Driver* driver) {
  std::vector<Card> cards = driver ? driver->cards() : std::vector<Card>();
  // A block that one card allocates is open to all.
  bool sharesPages =
      std::ranges::all_of(cards, [](const Card& card) { return card.description.sharesPagesOnDemand; });
  std::vector<Device*> devices;
  for (Card& card : cards) {
    card.description.sharesPagesOnDemand = sharesPages;
    devices.push_back(new GpuDevice(*driver, card));
  }
  return devices;
}

} // namespace weft::gpu
