#include "runtime/objects/context.h"

#include "runtime/objects/device.h"

namespace weft {

Context::Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties,
                 ErrorCallback onError, void* userData)
    : devices_(std::move(devices)), heldDevices_(devices_.begin(), devices_.end()),
      properties_(std::move(properties)), onError_(onError), userData_(userData) {
  for (Device* device : devices_)
    if (!deviceMemory_) deviceMemory_ = device->memory();
}

Context::~Context() = default;

bool Context::someDeviceHas(bool Capabilities::* capability) const {
  return std::ranges::any_of(devices_,
                             [&](const Device* device) { return device->capabilities().*capability; });
}

bool Context::someDeviceHas(bool abi::OptionalParts::* part) const {
  return std::ranges::any_of(devices_,
                             [&](const Device* device) { return device->capabilities().language.*part; });
}

bool Context::canAllocate(size_t size) const {
  return std::ranges::any_of(
      devices_, [&](const Device* device) { return size <= device->limits().maxAllocationBytes; });
}

} // namespace weft
