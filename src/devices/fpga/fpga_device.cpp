#include "devices/fpga/fpga_device.h"

#include "devices/fpga/design.h"
#include "devices/fpga/scheduler.h"
#include "host/host_device.h"

namespace weft::fpga {
namespace {

constexpr std::array extensions{abi::Feature{"cl_altera_channels", abi::makeVersion(1, 0)},
                                abi::Feature{"cl_intel_channels", abi::makeVersion(1, 0)}};

class FpgaDevice final : public host::HostDevice {
public:
  cl_device_type type() const override { return CL_DEVICE_TYPE_ACCELERATOR; }
  const Capabilities& capabilities() const override {
    static const Capabilities own = [&] {
      Capabilities changed = HostDevice::capabilities();
      changed.replaysOutOfOrder = false;
      changed.imitatesBoard = changed.loadsUnbuiltBinaries = true;
      return changed;
    }();
    return own;
  }
  const DeviceDescription& description() const override {
    static const DeviceDescription* description = [&] {
      auto* own = new DeviceDescription(HostDevice::description());
      own->name = "Weft FPGA Emulation Device";
      own->vendor = "The Weft project";
      own->vendorId = 0;
      return own;
    }();
    return *description;
  }
  std::span<const abi::Feature> ownExtensions() const override { return extensions; }
  void address(image::Request& request) const override { request.isForFpga = true; }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    return loadDesign(image, binary);
  }
  void helpUntilEnded(const Event& event) override {
    HostDevice::helpUntilEnded(event);
    Scheduler::instance().sleepUntilEnded(event);
  }
};

} // namespace

Device& makeDevice() { return *new FpgaDevice; }

} // namespace weft::fpga
