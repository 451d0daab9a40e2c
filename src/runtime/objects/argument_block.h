#pragma once

#include "runtime/objects/kernel.h"

#include <memory_resource>

namespace weft {

/// A kernel's arguments as they were at an enqueue, laid out as for `abi::KernelEntry`. Holds the buffers.
class ArgumentBlock {
public:
  struct Use {
    Ref<Buffer> buffer;
    /// The argument's index, and its place in the block.
    uint32_t index;
    uint32_t offset;
  };

  /// `local` arguments follow the kernel's `ownLocalBytes`. The block has at least `size` bytes.
  ArgumentBlock(const Kernel& kernel, uint64_t ownLocalBytes, size_t size = 1);

  std::byte* data() const { return data_; }
  std::span<const Use> buffers() const { return buffers_; }
  /// A multiple of `abi::maxAlignment`.
  uint64_t localBytes() const { return localBytes_; }

private:
  /// Holds the arguments of most kernels, so that they need no allocation of their own.
  std::array<std::byte, 448> inlineMemory_;
  std::pmr::monotonic_buffer_resource memory_{inlineMemory_.data(), inlineMemory_.size()};
  std::pmr::vector<Use> buffers_{&memory_};
  std::byte* data_;
  uint64_t localBytes_;
};

} // namespace weft
