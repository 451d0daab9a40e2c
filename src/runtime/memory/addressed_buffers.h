#pragma once

#include "base/os/sync.h"
#include "runtime/objects/object.h"

#include <map>
#include <span>

namespace weft {

class Buffer;

/// The buffers of a context that kernels may be given by their addresses on a device. They are not held.
class AddressedBuffers {
public:
  void add(Buffer& buffer, std::span<const uint64_t> starts);
  void remove(const Buffer& buffer, std::span<const uint64_t> starts);
  /// The one that `address` lies in, or just past; else null.
  Ref<Buffer> find(uint64_t address);

private:
  Mutex mutex_;
  /// By falling address.
  std::multimap<uint64_t, Buffer*, std::greater<>> buffers_;
};

} // namespace weft
