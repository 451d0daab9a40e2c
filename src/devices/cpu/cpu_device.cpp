#include "devices/cpu/cpu_device.h"

#include "devices/cpu/cpu_program.h"
#include "devices/cpu/host.h"
#include "devices/cpu/native_code.h"
#include "devices/cpu/thread_pool.h"
#include "devices/cpu/transfer.h"
#include "image/limits.h"
#include "runtime/error.h"

namespace weft::cpu {
namespace {

/// What OpenCL requires of a device.
constexpr cl_ulong leastLocalMemory = cl_ulong{32} << 10;

class CpuDevice final : public Device {
public:
  CpuDevice() : pool_(ThreadPool::root()) {
    uint64_t memory = usableMemory();
    limits_ = {.computeUnits = pool_.size(),
               .maxWorkGroupSize = abi::maxWorkGroupSize,
               .maxItemSizes = {abi::maxWorkGroupSize, abi::maxWorkGroupSize, abi::maxWorkGroupSize},
               .globalMemoryBytes = memory,
               .maxAllocationBytes = memory / 2,
               .localMemoryBytes = std::max(image::limits::localMemory.value(), leastLocalMemory),
               .images = {.planeSide = 16384,
                          .volumeSide = 2048,
                          .layers = 2048,
                          .bufferTexels = std::min<uint64_t>(memory / 32, 1 << 27)}};
  }

  CpuDevice(CpuDevice& parent, const PartitionType& type, Share share)
      : Device(parent, type), pool_(ThreadPool::confinedTo(share)), limits_(parent.limits_),
        share_(std::move(share)) {
    limits_.computeUnits = pool_.size();
  }

  ThreadPool& pool() const { return pool_; }
  cl_device_type type() const override { return CL_DEVICE_TYPE_CPU; }
  const DeviceLimits& limits() const override { return limits_; }

  const DeviceDescription& description() const override {
    static const auto* description = new DeviceDescription(describeHost());
    return *description;
  }

  bool isDivisible() const override { return pool_.size() > 1; }
  cl_device_affinity_domain affinityDomains() const override {
    cl_device_affinity_domain dividing = 0;
    for (cl_device_affinity_domain domain : cpu::affinityDomains)
      if (divideByDomain(share(), domain).size() > 1) dividing |= domain;
    return dividing;
  }

  std::vector<Ref<Device>> splitByCounts(std::span<const cl_uint> counts,
                                         const PartitionType& type) override {
    return subDevices(divideByCounts(share(), counts), type);
  }

  std::vector<Ref<Device>> splitByDomain(cl_device_affinity_domain domain,
                                         const PartitionType& type) override {
    return subDevices(divideByDomain(share(), domain), type);
  }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    image::NativeCode code = obtainGeneralCode(image, binary);
    if (auto found = std::ranges::find(code.kernels, true, &image::KernelCode::usesChannels);
        found != code.kernels.end())
      throw Error(CL_BUILD_PROGRAM_FAILURE,
                  "kernel '" + found->name +
                      "' uses channels or is autorun, and so needs the FPGA device; set WEFT_DEVICES=fpga");
    return loadProgram(image, binary, code).get();
  }

  void initialise(std::byte* target, const void* source, size_t size) override {
    copyByFirstTouch(target, static_cast<const std::byte*>(source), size, pool_.placement());
  }
  std::unique_ptr<Job> prepareCopy(Place target, Place source, const Extent& region) override {
    return makeCopy(std::move(target), std::move(source), region);
  }

  std::unique_ptr<Job> prepareFill(Place target, size_t size, std::span<const std::byte> pattern) override {
    return makeFill(std::move(target), size, pattern);
  }

  std::unique_ptr<Job> prepareCall(std::function<void()> function) override {
    return makeCall(std::move(function));
  }

  void flush() override { pool_.flush(); }
  void helpUntilEnded(const Event& event) override { pool_.helpUntilEnded(event); }

private:
  const Share& share() const {
    if (parent()) return share_;
    static const auto* whole = new Share{0, pool_.size(), locateCpus(pool_.cpus())};
    return *whole;
  }

  std::vector<Ref<Device>> subDevices(std::vector<Share> shares, const PartitionType& type) {
    std::vector<Ref<Device>> devices;
    devices.reserve(shares.size());
    for (Share& share : shares) devices.emplace_back(new CpuDevice(*this, type, std::move(share)));
    return devices;
  }

  ThreadPool& pool_;
  DeviceLimits limits_{};
  /// Only a sub-device's: the root's is looked up when it is first needed.
  Share share_;
};

} // namespace

Device& device() {
  static auto* device = new CpuDevice;
  return *device;
}

ThreadPool& poolOf(const Device& device) {
  return device.parent() ? static_cast<const CpuDevice&>(device).pool() : ThreadPool::root();
}

} // namespace weft::cpu
