#pragma once

#include "base/os/pages.h"
#include "runtime/objects/error.h"

#include <vector>

namespace weft::fpga {

/// The memory of a channel. That of a deep one costs nothing until packets reach it.
class PacketStorage {
public:
  /// Throws an `Error` if the system refuses.
  explicit PacketStorage(uint64_t size)
      : small_(size <= smallBytes ? size : 0),
        large_(size <= smallBytes ? Pages() : Pages(size, Pages::Sparse)),
        data_(size <= smallBytes ? small_.data() : large_.data()) {
    if (!data_)
      throw Error(CL_OUT_OF_RESOURCES,
                  "there is no memory for a channel of " + std::to_string(size) + " bytes");
  }

  std::byte* data() const { return data_; }
  std::byte& operator[](uint64_t index) const { return data_[index]; }

private:
  static constexpr uint64_t smallBytes = 64 << 10;

  std::vector<std::byte> small_;
  Pages large_;
  std::byte* data_;
};

} // namespace weft::fpga
