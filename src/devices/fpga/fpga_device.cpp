#include "devices/fpga/fpga_device.h"

#include "devices/cpu/cpu_device.h"
#include "devices/fpga/design.h"
#include "devices/fpga/scheduler.h"

namespace weft::fpga {
namespace {

constexpr std::array extensions{image::Feature{"cl_altera_channels", image::makeVersion(1, 0)},
                                image::Feature{"cl_intel_channels", image::makeVersion(1, 0)}};

/// Memory, and the kernels that wait for nothing, are the CPU device's business.
class FpgaDevice final : public Device {
public:
  cl_device_type type() const override { return CL_DEVICE_TYPE_ACCELERATOR; }
  const DeviceLimits& limits() const override { return cpu_.limits(); }
  const DeviceDescription& description() const override {
    static const DeviceDescription* description = [&] {
      auto* own = new DeviceDescription(cpu_.description());
      own->name = "Weft FPGA Emulation Device";
      own->vendor = "The Weft project";
      own->vendorId = 0;
      return own;
    }();
    return *description;
  }
  std::span<const image::Feature> ownExtensions() const override { return extensions; }
  void address(image::Request& request) const override { request.options.insert(0, "--fpga "); }

  Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) override {
    return loadDesign(image, binary);
  }
  void initialise(std::byte* target, const void* source, size_t size) override {
    cpu_.initialise(target, source, size);
  }
  std::unique_ptr<Job> prepareCopy(Place target, Place source, const Extent& region) override {
    return cpu_.prepareCopy(std::move(target), std::move(source), region);
  }
  std::unique_ptr<Job> prepareFill(Place target, size_t size, std::span<const std::byte> pattern) override {
    return cpu_.prepareFill(std::move(target), size, pattern);
  }
  std::unique_ptr<Job> prepareCall(std::function<void()> function) override {
    return cpu_.prepareCall(std::move(function));
  }

  void flush() override { cpu_.flush(); }
  void helpUntilEnded(const Event& event) override {
    cpu_.helpUntilEnded(event);
    Scheduler::instance().sleepUntilEnded(event);
  }

private:
  Device& cpu_ = cpu::device();
};

} // namespace

Device& makeDevice() { return *new FpgaDevice; }

} // namespace weft::fpga
