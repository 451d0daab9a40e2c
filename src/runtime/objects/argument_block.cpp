#include "runtime/objects/argument_block.h"

#include "base/arithmetic.h"

#include <cstring>

namespace weft {

ArgumentBlock::ArgumentBlock(const Kernel& kernel, uint64_t ownLocalBytes, size_t size)
    : data_(static_cast<std::byte*>(
          memory_.allocate(std::max(kernel.values().size(), size), abi::maxAlignment))),
      localBytes_(roundUp(ownLocalBytes, abi::maxAlignment)) {
  std::ranges::copy(kernel.values(), data_);
  buffers_.reserve(kernel.arguments().size());
  for (uint32_t i = 0; i < kernel.arguments().size(); ++i) {
    const Kernel::Argument& argument = kernel.arguments()[i];
    uint32_t offset = kernel.info().arguments[i].offset;
    uint64_t word = 0;
    if (argument.buffer) {
      buffers_.push_back({argument.buffer, i, offset});
      word = reinterpret_cast<uintptr_t>(argument.buffer->kernelAddress());
    } else if (argument.localBytes != 0) {
      word = localBytes_;
      localBytes_ += roundUp(argument.localBytes, abi::maxAlignment);
    } else {
      continue;
    }
    std::memcpy(data_ + offset, &word, sizeof word);
  }
}

} // namespace weft
