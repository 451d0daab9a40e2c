#include "devices/cpu/cpu_device.h"

#include "host/code/loaded_program.h"
#include "host/code/native_code.h"
#include "host/host_device.h"
#include "host/pool/thread_pool.h"
#include "host/tuning/effort.h"
#include "runtime/objects/error.h"

namespace weft::cpu {
namespace {

using namespace host;

class CpuDevice final : public HostDevice {
public:
  CpuDevice() = default;
  CpuDevice(CpuDevice& parent, const PartitionType& type, Share share)
      : HostDevice(parent, type, ThreadPool::confinedTo(share)), share_(std::move(share)) {}

  cl_device_type type() const override { return CL_DEVICE_TYPE_CPU; }

  bool isDivisible() const override { return pool().size() > 1; }
  cl_device_affinity_domain affinityDomains() const override {
    cl_device_affinity_domain dividing = 0;
    for (cl_device_affinity_domain domain : host::affinityDomains)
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

  void address(image::Request& request) const override { request.allowance = optimisingAllowance(); }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    image::NativeCode code = obtainGeneralCode(image, binary);
    if (auto found = std::ranges::find_if(
            code.kernels, [](const image::KernelCode& kernel) { return kernel.fpga.usesChannels; });
        found != code.kernels.end())
      throw Error(CL_BUILD_PROGRAM_FAILURE,
                  "kernel '" + found->name +
                      "' uses channels or is autorun, and so needs the FPGA device; set WEFT_DEVICES=fpga");
    pool().warmUp();
    return loadProgram(image, binary, code).get();
  }

private:
  const Share& share() const {
    if (parent()) return share_;
    static const auto* whole = new Share{0, pool().size(), locateCpus(pool().cpus())};
    return *whole;
  }

  std::vector<Ref<Device>> subDevices(std::vector<Share> shares, const PartitionType& type) {
    std::vector<Ref<Device>> devices;
    devices.reserve(shares.size());
    for (Share& share : shares) devices.emplace_back(new CpuDevice(*this, type, std::move(share)));
    return devices;
  }

  /// Only a sub-device's: the root's is looked up when it is first needed.
  Share share_;
};

} // namespace

Device& device() {
  static auto* device = new CpuDevice;
  return *device;
}

} // namespace weft::cpu
