#pragma once

#include "abi/features.h"
#include "runtime/memory/address_users.h"
#include "runtime/memory/addressed_buffers.h"
#include "runtime/memory/shared_memory.h"
#include "runtime/objects/callbacks.h"
#include "runtime/objects/default_queues.h"
#include "runtime/objects/object.h"

#include <algorithm>
#include <cstdio>
#include <new>
#include <string>
#include <vector>

namespace weft {

class Device;
struct Capabilities;

class Context final : public _cl_context, public Counted {
public:
  using ErrorCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

  Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties, ErrorCallback onError,
          void* userData);
  ~Context() override;
  /// The destructor callbacks come first.
  static void operator delete(Context* self, std::destroying_delete_t) { self->disposal_.start(self); }
  /// For a constructor that throws.
  static void operator delete(void* memory) { ::operator delete(memory); }
  static void* operator new(size_t size) { return ::operator new(size); }

  const std::vector<Device*>& devices() const { return devices_; }
  bool has(const Device& device) const { return std::ranges::find(devices_, &device) != devices_.end(); }
  bool someDeviceHas(bool Capabilities::* capability) const;
  bool someDeviceHas(bool abi::OptionalParts::* part) const;
  /// That of the first device with memory of its own; null if all share the host's.
  DeviceMemory* deviceMemory() const { return deviceMemory_; }
  /// As the application gave them, with the final zero.
  const std::vector<cl_context_properties>& properties() const { return properties_; }
  void addDestructorCallback(Disposal<cl_context>::Function function, void* userData) {
    disposal_.add(this, function, userData);
  }
  SharedMemory& sharedMemory() { return sharedMemory_; }
  AddressUsers& addressUsers() { return addressUsers_; }
  AddressedBuffers& addressedBuffers() { return addressedBuffers_; }
  DefaultQueues& defaultQueues() { return defaultQueues_; }
  /// Whether some device takes an allocation of this size.
  bool canAllocate(size_t size) const;

  /// Tells the application the cause of an error, if it asked to be told.
  void reportError(const char* cause) const {
    if (onError_) onError_(cause, nullptr, 0, userData_);
  }

  /// Also on standard error, for a fault that no error code could explain.
  void announceError(const std::string& cause) const {
    std::fputs(("weft: " + cause + '\n').c_str(), stderr);
    reportError(cause.c_str());
  }

private:
  std::vector<Device*> devices_;
  std::vector<Ref<Device>> heldDevices_;
  DeviceMemory* deviceMemory_ = nullptr;
  std::vector<cl_context_properties> properties_;
  ErrorCallback onError_;
  void* userData_;
  SharedMemory sharedMemory_;
  AddressUsers addressUsers_;
  AddressedBuffers addressedBuffers_;
  DefaultQueues defaultQueues_;
  Disposal<cl_context> disposal_;
};

} // namespace weft
