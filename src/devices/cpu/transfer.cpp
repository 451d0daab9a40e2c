#include "devices/cpu/transfer.h"

#include "devices/cpu/thread_pool.h"

#include <cstring>

namespace weft::cpu {
namespace {

/// A multiple of every pattern's size.
constexpr size_t pieceBytes = size_t{512} << 10;

std::byte* startOf(const Place& place) {
  return (place.buffer ? place.buffer->data() : static_cast<std::byte*>(place.host)) + place.offset;
}

/// Hands a run of bytes out in pieces.
class Transfer : public Task {
protected:
  explicit Transfer(size_t size) : size_(size) { setShape(divideUp(size, pieceBytes), size <= pieceBytes); }
  virtual void transfer(size_t begin, size_t end) = 0;

private:
  void work() final {
    for (size_t begin = 0; (begin = next_.fetch_add(pieceBytes, std::memory_order_relaxed)) < size_;)
      transfer(begin, std::min(begin + pieceBytes, size_));
  }

  size_t size_;
  std::atomic<size_t> next_ = 0;
};

class Copy final : public Transfer {
public:
  Copy(Place target, Place source, const Extent& region)
      : Transfer(region[0] * region[1] * region[2]), target_(std::move(target)), source_(std::move(source)),
        region_(region) {}

private:
  std::byte* address(const Place& place, size_t row, size_t column) const {
    return startOf(place) + row / region_[1] * place.slicePitch + row % region_[1] * place.rowPitch + column;
  }

  void transfer(size_t begin, size_t end) override {
    while (begin < end) {
      size_t row = begin / region_[0];
      size_t column = begin % region_[0];
      size_t count = std::min(region_[0] - column, end - begin);
      // A buffer may be read into the very memory that it uses.
      std::memmove(address(target_, row, column), address(source_, row, column), count);
      begin += count;
    }
  }

  Place target_;
  Place source_;
  Extent region_;
};

class Fill final : public Transfer {
public:
  Fill(Place target, size_t size, std::span<const std::byte> pattern)
      : Transfer(size), target_(std::move(target)) {
    for (size_t i = 0; i < block_.size(); i += pattern.size()) std::ranges::copy(pattern, &block_[i]);
  }

private:
  void transfer(size_t begin, size_t end) override {
    std::byte* target = startOf(target_);
    // A local copy, which the compiler can keep in registers.
    const auto block = block_;
    for (; end - begin >= block.size(); begin += block.size())
      std::memcpy(target + begin, block.data(), block.size());
    std::memcpy(target + begin, block.data(), end - begin);
  }

  Place target_;
  std::array<std::byte, maxFillPatternBytes> block_{};
};

class Call final : public Task {
public:
  explicit Call(std::function<void()> function) : function_(std::move(function)) { setShape(1, false); }

private:
  void work() override { function_(); }

  std::function<void()> function_;
};

} // namespace

std::unique_ptr<Job> makeCopy(Place target, Place source, const Extent& region) {
  return std::make_unique<Copy>(std::move(target), std::move(source), region);
}

std::unique_ptr<Job> makeFill(Place target, size_t size, std::span<const std::byte> pattern) {
  return std::make_unique<Fill>(std::move(target), size, pattern);
}

std::unique_ptr<Job> makeCall(std::function<void()> function) {
  return std::make_unique<Call>(std::move(function));
}

} // namespace weft::cpu
