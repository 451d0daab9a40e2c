#pragma once

#include "devices/gpu/common/gpu.h"

#include <span>

namespace weft::gpu {

/// The memory in which one launch leaves its calls of printf, as `abi/printf.h` describes.
class PrintBuffer {
public:
  explicit PrintBuffer(Gpu& gpu);
  PrintBuffer(const PrintBuffer&) = delete;
  PrintBuffer& operator=(const PrintBuffer&) = delete;
  ~PrintBuffer() { gpu_.free(address_, MemoryKind::Device); }

  Address address() const { return address_; }
  void clear(StreamHandle stream) const;
  /// Fetches the records and prints them.
  void print() const;

private:
  Gpu& gpu_;
  Address address_;
};

/// Stops at the first record that is not whole, since a kernel may have written anywhere.
void printRecords(std::span<uint64_t> words);

} // namespace weft::gpu
