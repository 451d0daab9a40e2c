#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace weft {

/// Owns pages, which cost nothing until they are touched.
class Pages {
public:
  Pages() = default;
  /// Sparse pages are not expected to be touched all, and so do not count against the system's memory.
  enum Use : uint8_t { Dense, Sparse };
  /// Empty if the system refuses.
  Pages(size_t size, Use use);
  Pages(Pages&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Pages& operator=(Pages other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  /// Makes the first `bytes` inaccessible. False if the system refuses.
  bool guardStart(size_t bytes) const;

  static constexpr size_t hugePageBytes = size_t{2} << 20;
  /// Dense pages that start at a multiple of `hugePageBytes`, and are huge if the system has such.
  static Pages huge(size_t size);
  /// The start of a file, which stores change. Empty if the system refuses.
  static Pages ofFile(int file, size_t size);
  /// Faults pages in without changing them, though other threads may be writing them.
  static void populate(std::span<std::byte> pages);

private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

} // namespace weft
