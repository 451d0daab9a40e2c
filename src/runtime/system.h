// Small conveniences over the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace weft {

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}
constexpr uint64_t roundUp(uint64_t value, uint64_t step) { return divideUp(value, step) * step; }

/// Starts a thread that takes none of the application's signals, that may use all of the process's CPUs even
/// if the caller is pinned, and that nobody joins. False if the system refuses.
bool startDetached(const char* name, void* (*body)(void*), void* argument);

/// Empty if the variable is not set.
std::string environmentVariable(const char* name);

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.leak()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  /// Gives the descriptor up without closing it.
  int leak() { return std::exchange(number_, -1); }

private:
  int number_;
};

std::optional<std::string> readFile(const std::string& path);
bool writeAll(int file, std::string_view bytes);
inline bool writeAll(const Descriptor& file, std::string_view bytes) { return writeAll(file.get(), bytes); }
/// Whether this process may make a file of `size` bytes. If not, `errno` is set, and trying would end the
/// application with SIGXFSZ.
bool mayGrowFileTo(uint64_t size);

/// Owns anonymous pages, which cost nothing until they are touched.
class Pages {
public:
  Pages() = default;
  /// Empty if the system refuses. `flags` are added to those of `mmap`.
  Pages(size_t size, int flags);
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

private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

} // namespace weft
