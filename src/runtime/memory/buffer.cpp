#include "runtime/memory/buffer.h"

#include "runtime/objects/device.h"

#include <mutex>

namespace weft {

Buffer::Buffer(Context& context, cl_mem_flags flags, size_t size, void* hostPointer,
               std::vector<cl_mem_properties> properties)
    : context_(&context), flags_(flags), size_(size), properties_(std::move(properties)),
      data_(static_cast<std::byte*>(hostPointer)) {
  if (!(flags & CL_MEM_USE_HOST_PTR)) {
    using enum HostMemory::Contents;
    storage_ = std::make_shared<HostMemory>(size, flags & CL_MEM_COPY_HOST_PTR ? Any : Zero);
    data_ = storage_->data();
    context.devices().front()->expectUse(storage_);
  }
  if (flags & CL_MEM_COPY_HOST_PTR) context.devices().front()->initialise(data_, hostPointer, size);
  if (context.deviceMemory() && !context.sharedMemory().bytesFrom(data_))
    residence_ = std::make_unique<Residence>(data_, size, hostPointer != nullptr);
}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, size_t offset, size_t size,
               std::vector<cl_mem_properties> properties)
    : context_(parent.context_), parent_(&parent), root_(parent.root_), flags_(flags), offset_(offset),
      size_(size), properties_(std::move(properties)), data_(parent.data_ + offset) {
  // Views of views of an image may form a chain too long for the stack.
  if (parent.parent_) disposal_.treatAsCallback(this);
}

Buffer::~Buffer() {
  if (!fixedAddresses_.empty()) context_->addressedBuffers().remove(*this, fixedAddresses_);
}

void Buffer::fixAddresses() {
  for (const Device* device : context_->devices())
    fixedAddresses_.push_back(device->memory() ? addressIn(*device->memory())
                                               : reinterpret_cast<uintptr_t>(data_));
  context_->addressedBuffers().add(*this, fixedAddresses_);
}

std::vector<uint64_t> Buffer::deviceAddresses() const {
  std::vector<uint64_t> addresses = root().fixedAddresses_;
  for (uint64_t& address : addresses) address += offsetInRoot();
  return addresses;
}

uint64_t Buffer::addressIn(DeviceMemory& memory) const {
  return residence() ? residence()->addressIn(memory) + offsetInRoot() : reinterpret_cast<uintptr_t>(data_);
}

void Buffer::pin() const {
  if (residence() && root().storage_ && root().storage_->hasOwnPages()) residence()->pin();
}

void Buffer::addMapping(void* address) {
  std::lock_guard lock(mutex_);
  mappings_.insert(address);
}

bool Buffer::removeMapping(void* address) {
  std::lock_guard lock(mutex_);
  auto found = mappings_.find(address);
  if (found == mappings_.end()) return false;
  mappings_.erase(found);
  return true;
}

cl_uint Buffer::mapCount() {
  std::lock_guard lock(mutex_);
  return mappings_.size();
}

} // namespace weft
