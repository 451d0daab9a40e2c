// The addresses that a design knows buffers by. Their bytes stay in the host's memory.
#pragma once

#include "runtime/memory/buffer.h"

#include <map>

namespace weft::fpga {

class AddressSpace {
public:
  /// What one kernel may use.
  struct Window {
    uint32_t kernel;
    uint64_t begin, end;
    std::byte* data;
    const Buffer* root;
  };

  /// Returns the buffer's address; nothing if there is no room.
  std::optional<uint32_t> open(uint32_t kernel, const Buffer& buffer);
  void closeAll(uint32_t kernel);
  const std::vector<Window>& windows() const { return windows_; }

private:
  std::vector<Window> windows_;
  /// By their addresses. Sub-buffers keep their distances.
  std::map<uint64_t, const Buffer*> roots_;
};

} // namespace weft::fpga
