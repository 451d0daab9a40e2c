#include "devices/fpga/fpga_device.h"

#include "base/hash.h"
#include "devices/fpga/design.h"
#include "devices/fpga/scheduler.h"
#include "devices/fpga/simulation/simulated_program.h"
#include "host/host_device.h"
#include "runtime/objects/error.h"

namespace weft::fpga {
namespace {

/// The simulator lacks the last.
constexpr std::array extensions{abi::Feature{"cl_altera_channels", abi::makeVersion(1, 0)},
                                abi::Feature{"cl_intel_channels", abi::makeVersion(1, 0)},
                                abi::Feature{"cl_intel_fpga_host_pipe", abi::makeVersion(1, 0)}};

class FpgaDevice final : public host::HostDevice {
public:
  FpgaDevice(size_t number, bool isSimulator) : number_(number), isSimulator_(isSimulator) {}

  cl_device_type type() const override { return CL_DEVICE_TYPE_ACCELERATOR; }
  const Capabilities& capabilities() const override {
    static const Capabilities own = [&] {
      Capabilities changed = HostDevice::capabilities();
      changed.language = abi::partsOnFpgas;
      changed.replaysOutOfOrder = false;
      changed.imitatesBoard = changed.loadsUnbuiltBinaries = true;
      return changed;
    }();
    return own;
  }
  const DeviceDescription& description() const override {
    std::call_once(isDescribed_, [&] {
      description_ = HostDevice::description();
      description_.name = isSimulator_ ? "Weft FPGA Simulation Device" : "Weft FPGA Emulation Device";
      description_.vendor = "The Weft project";
      description_.vendorId = 0;
      description_.uuid = hashOfParts({description_.name, std::to_string(number_)}).bytes();
    });
    return description_;
  }
  std::span<const abi::Feature> ownExtensions() const override {
    return std::span(extensions).first(extensions.size() - isSimulator_);
  }
  void address(image::Request& request) const override {
    request.isForFpga = true;
    if (isSimulator_) request.options.insert(0, "--simulate ");
  }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    if (!image.models.empty()) return loadSimulation(image);
    if (isSimulator_)
      throw Error(CL_BUILD_PROGRAM_FAILURE,
                  "the image has no hardware to simulate; build it with 'aoc -march=simulator'");
    return loadDesign(image, binary);
  }
  void notePipeChange() override { Scheduler::instance().notePipeChange(); }
  void helpUntilEnded(const Event& event) override {
    HostDevice::helpUntilEnded(event);
    Scheduler::instance().sleepUntilEnded(event);
  }

private:
  size_t number_;
  bool isSimulator_;
  mutable std::once_flag isDescribed_;
  mutable DeviceDescription description_;
};

} // namespace

Device& makeDevice(size_t number, bool isSimulator) { return *new FpgaDevice(number, isSimulator); }

} // namespace weft::fpga
