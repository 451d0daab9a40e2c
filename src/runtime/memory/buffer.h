#pragma once

#include "base/os/sync.h"
#include "runtime/memory/host_memory.h"
#include "runtime/memory/residence.h"
#include "runtime/objects/context.h"

#include <set>
#include <vector>

namespace weft {

/// A buffer or sub-buffer. Its contents are in host memory: the application's own with CL_MEM_USE_HOST_PTR.
/// Any other starts as zeros or as a copy. The other kinds of memory object derive from it.
class Buffer : public _cl_mem, public Counted {
public:
  Buffer(Context& context, cl_mem_flags flags, size_t size, void* hostPointer,
         std::vector<cl_mem_properties> properties);
  Buffer(Buffer& parent, cl_mem_flags flags, size_t offset, size_t size,
         std::vector<cl_mem_properties> properties = {});
  ~Buffer() override;
  /// The destructor callbacks come first.
  static void operator delete(Buffer* self, std::destroying_delete_t) { self->disposal_.start(self); }
  /// For a constructor that throws.
  static void operator delete(void* memory) { ::operator delete(memory); }
  static void* operator new(size_t size) { return ::operator new(size); }

  virtual cl_mem_object_type type() const { return CL_MEM_OBJECT_BUFFER; }
  /// What a kernel gets when this is its argument.
  virtual const void* kernelAddress() const { return data_; }

  Context& context() const { return *context_; }
  cl_mem_flags flags() const { return flags_; }
  size_t size() const { return size_; }
  std::byte* data() const { return data_; }
  /// Null unless the bytes are the application's.
  const void* lentAddress() const { return flags_ & CL_MEM_USE_HOST_PTR ? data_ : nullptr; }
  bool contains(size_t offset, size_t size) const { return offset <= size_ && size <= size_ - offset; }
  const std::vector<cl_mem_properties>& properties() const { return properties_; }
  void addDestructorCallback(Disposal<cl_mem>::Function function, void* userData) {
    disposal_.add(this, function, userData);
  }

  /// Null, and an offset of zero, unless this lies within another object.
  Buffer* parent() const { return parent_.get(); }
  size_t offset() const { return offset_; }
  /// The buffer that owns the storage.
  const Buffer& root() const { return *root_; }

  size_t offsetInRoot() const { return data_ - root().data_; }

  /// That of the root. Null if every device of the context can use `data` itself.
  Residence* residence() const { return root().residence_.get(); }
  uint64_t addressIn(DeviceMemory& memory) const;
  /// Gives a new buffer a lasting address on each device of its context.
  void fixAddresses();
  /// In the order of those devices; empty unless the root's are fixed.
  std::vector<uint64_t> deviceAddresses() const;
  /// Prepares for copies to and from devices, since the host is going to map this.
  void pin() const;

  void addMapping(void* address);
  /// False if `address` is not mapped.
  bool removeMapping(void* address);
  cl_uint mapCount();

private:
  Ref<Context> context_;
  Ref<Buffer> parent_;
  const Buffer* root_ = this;
  cl_mem_flags flags_;
  size_t offset_ = 0;
  size_t size_;
  std::vector<cl_mem_properties> properties_;
  std::shared_ptr<const HostMemory> storage_;
  std::byte* data_;
  std::unique_ptr<Residence> residence_;
  std::vector<uint64_t> fixedAddresses_;
  Disposal<cl_mem> disposal_;
  Mutex mutex_;
  std::multiset<void*> mappings_;
};

} // namespace weft
