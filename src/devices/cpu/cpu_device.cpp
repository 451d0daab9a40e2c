#include "devices/cpu/cpu_device.h"

#include "devices/cpu/cpu_program.h"
#include "devices/cpu/host.h"
#include "devices/cpu/thread_pool.h"
#include "devices/cpu/transfer.h"

namespace weft::cpu {
namespace {

/// Local memory is ordinary memory. Programs size their tiles by this figure, so it stays near a core's
/// cache.
constexpr cl_ulong localMemoryBytes = cl_ulong{1} << 20;

class CpuDevice final : public Device {
public:
  cl_device_type type() const override { return CL_DEVICE_TYPE_CPU; }

  const DeviceLimits& limits() const override {
    static const DeviceLimits limits = [&] {
      uint64_t memory = usableMemory();
      return DeviceLimits{.computeUnits = pool_.size(),
                          .maxWorkGroupSize = abi::maxWorkGroupSize,
                          .globalMemoryBytes = memory,
                          .maxAllocationBytes = memory / 2,
                          .localMemoryBytes = localMemoryBytes,
                          .images = {.planeSide = 16384,
                                     .volumeSide = 2048,
                                     .layers = 2048,
                                     .bufferTexels = std::min<uint64_t>(memory / 32, 1 << 27)}};
    }();
    return limits;
  }

  const DeviceDescription& description() const override {
    static const auto* description = new DeviceDescription(describeHost());
    return *description;
  }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    return loadProgram(image, binary);
  }

  std::unique_ptr<Job> prepareCopy(Place target, Place source, const Extent& region) override {
    return makeCopy(std::move(target), std::move(source), region);
  }

  std::unique_ptr<Job> prepareFill(Buffer& buffer, size_t offset, size_t size,
                                   std::span<const std::byte> pattern) override {
    return makeFill(buffer, offset, size, pattern);
  }

  void flush() override { pool_.flush(); }
  void helpUntilEnded(const Event& event) override { pool_.helpUntilEnded(event); }

private:
  ThreadPool& pool_ = ThreadPool::instance();
};

} // namespace

Device& device() {
  static auto* device = new CpuDevice;
  return *device;
}

} // namespace weft::cpu
