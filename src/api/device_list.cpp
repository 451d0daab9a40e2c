// Which devices the platform lists.
#include "api/platform.h"
#include "base/os/process.h"
#include "devices/cpu/cpu_device.h"
#include "devices/fpga/fpga_device.h"
#include "devices/gpu/common/gpu_device.h"
#include "devices/gpu/cuda/cuda_driver.h"
#include "devices/gpu/hip/hip_driver.h"

#include <cstdio>
#include <ranges>

namespace weft {
namespace {

constexpr unsigned long mostEmulatedDevices = 64;

/// The variables of Intel's emulators and simulator ask for a number of FPGAs, and for nothing else.
std::string defaultNames() {
  constexpr const char* simulators = "CL_CONTEXT_MPSIM_DEVICE_INTELFPGA";
  for (const char* variable : {simulators, "CL_CONTEXT_EMULATOR_DEVICE_INTELFPGA",
                               "CL_CONTEXT_EMULATOR_DEVICE_ALTERA", "CL_CONFIG_CPU_EMULATE_DEVICES"}) {
    std::string value = environmentVariable(variable);
    if (value.empty() || value == "0") continue;
    // A board's name stands for one.
    unsigned long count = std::clamp(std::strtoul(value.c_str(), nullptr, 10), 1UL, mostEmulatedDevices);
    std::string names;
    while (count-- != 0) names += variable == simulators ? "simulator," : "fpga,";
    return names;
  }
  return "cpu,cuda";
}

bool namesFpga(const std::string& name) { return name == "fpga" || name == "simulator"; }

const std::vector<std::string>& wantedNames() {
  static const auto* names = [] {
    std::string text = environmentVariable("WEFT_DEVICES");
    if (text.empty()) text = defaultNames();
    std::erase(text, ' ');
    auto* list = new std::vector<std::string>;
    for (auto word : std::views::split(text, ',')) {
      std::string name(word.begin(), word.end());
      bool isReal = name == "cpu" || name == "cuda" || name == "hip";
      if (namesFpga(name) || (isReal && std::ranges::count(*list, name) == 0))
        list->push_back(name);
      else if (!name.empty() && !isReal)
        std::fprintf(
            stderr, "weft: WEFT_DEVICES names '%s', but the devices are cpu, cuda, hip, fpga and simulator\n",
            name.c_str());
    }
    return list;
  }();
  return *names;
}

const std::vector<Device*>& emulatedDevices() {
  static const auto* devices = [] {
    auto* list = new std::vector<Device*>;
    for (const std::string& name : wantedNames())
      if (namesFpga(name)) list->push_back(&fpga::makeDevice(list->size(), name == "simulator"));
    return list;
  }();
  return *devices;
}

std::atomic<bool> hasLookedForCuda = false;

const std::vector<Device*>& cudaDevices() {
  static const auto* devices = new std::vector(gpu::makeDevices(cuda::loadDriver()));
  hasLookedForCuda = true;
  return *devices;
}

const std::vector<Device*>& hipDevices() {
  static const auto* devices = new std::vector(gpu::makeDevices(hip::loadDriver()));
  return *devices;
}

bool mayListGpus() {
  if (std::ranges::count(wantedNames(), "hip") != 0 && !hipDevices().empty()) return true;
  return std::ranges::count(wantedNames(), "cuda") != 0 &&
         (hasLookedForCuda ? !cudaDevices().empty() : cuda::hasDeviceFile());
}

} // namespace

bool allDevicesHave(const abi::Feature& feature) {
  return (std::ranges::count(wantedNames(), "cpu") == 0 || feature.isAmong(abi::partsOnCpus)) &&
         (emulatedDevices().empty() || feature.isAmong(abi::partsOnFpgas)) &&
         (feature.isAmong(abi::partsOnGpus) || !mayListGpus());
}

const Device* fpgaIfAlone() {
  bool hasOthers = std::ranges::count(wantedNames(), "cpu") != 0 || mayListGpus();
  return hasOthers || emulatedDevices().empty() ? nullptr : emulatedDevices().front();
}

std::vector<Device*> devicesOfType(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && !(type & ~known)), CL_INVALID_DEVICE_TYPE);
  std::vector<Device*> devices;
  // The first that exists is the default device.
  bool wantsDefault = type & CL_DEVICE_TYPE_DEFAULT;
  auto offer = [&](Device& device) {
    if (std::exchange(wantsDefault, false) || type & device.type()) devices.push_back(&device);
  };
  size_t emulated = 0;
  for (const std::string& name : wantedNames()) {
    if (name == "cpu") offer(cpu::device());
    // Looking for GPUs loads their driver.
    if ((name == "cuda" || name == "hip") && (wantsDefault || type & CL_DEVICE_TYPE_GPU))
      for (Device* gpu : name == "cuda" ? cudaDevices() : hipDevices()) offer(*gpu);
    if (namesFpga(name)) offer(*emulatedDevices()[emulated++]);
  }
  require(!devices.empty(), CL_DEVICE_NOT_FOUND);
  return devices;
}

} // namespace weft
