#pragma once

#include <cstddef>
#include <utility>

namespace weft {

/// A run of pages that is cut from huge pages which many blocks share. The first touch of a huge page costs a
/// tenth of that of as many small ones.
class HeapBlock {
public:
  static constexpr size_t largest = size_t{4} << 20;

  HeapBlock() = default;
  /// Empty if the system refuses.
  HeapBlock(size_t size, bool isZeroed);
  HeapBlock(HeapBlock&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  HeapBlock& operator=(HeapBlock other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~HeapBlock();

  std::byte* data() const { return data_; }

private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

} // namespace weft
