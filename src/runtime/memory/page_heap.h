#pragma once

#include <cstddef>
#include <span>

namespace weft {

/// A run of pages that is cut from huge pages which many blocks share. The first touch of a huge page costs a
/// tenth of that of as many small ones.
class HeapBlock {
public:
  static constexpr size_t largest = size_t{16} << 20;

  /// Empty if the system refuses.
  HeapBlock(size_t size, bool isZeroed);
  HeapBlock(const HeapBlock&) = delete;
  ~HeapBlock();

  std::byte* data() const { return data_; }
  /// The huge pages that no block before this one has had a part of.
  std::span<std::byte> untouched() const { return untouched_; }

private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  std::span<std::byte> untouched_;
};

} // namespace weft
