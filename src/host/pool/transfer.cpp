#include "host/pool/transfer.h"

#include "base/arithmetic.h"
#include "base/os/machine.h"
#include "host/pool/thread_pool.h"
#include "host/pool/work_ranges.h"
#include "host/resources.h"
#include "runtime/objects/queue.h"
#include "runtime/trace/trace.h"

#include <cstring>

namespace weft::host {
namespace {

/// A multiple of every pattern's size.
constexpr size_t pieceBytes = size_t{512} << 10;
constexpr size_t instantBytes = size_t{8} << 10;

std::byte* startOf(const CopyEnd& side) {
  return (side.buffer ? side.buffer->data() : static_cast<std::byte*>(side.host)) + side.offset;
}

/// Like `memcpy`, but past the caches, which also saves reading the target first.
void stream(std::byte* target, const std::byte* source, size_t size) {
  using Chunk = uint64_t __attribute__((vector_size(16)));
  size_t done = std::min(size, -reinterpret_cast<uintptr_t>(target) % sizeof(Chunk));
  std::memcpy(target, source, done);
  for (Chunk chunk; size - done >= sizeof chunk; done += sizeof chunk) {
    std::memcpy(&chunk, source + done, sizeof chunk);
    __builtin_nontemporal_store(chunk, reinterpret_cast<Chunk*>(target + done));
  }
  std::memcpy(target + done, source + done, size - done);
}

/// Hands a run of bytes out in pieces.
class Transfer : public Task {
protected:
  explicit Transfer(size_t size)
      : size_(size), pieces_(divideUp(size, pieceBytes), size > pieceBytes ? ThreadPool::root().size() : 1) {
    setShape(divideUp(size, pieceBytes), size <= pieceBytes);
  }
  virtual void transfer(size_t begin, size_t end) = 0;
  void account(profile::Entry& entry) const override { entry = {.isCopy = true, .size = size_}; }
  bool outgrowsCache() const { return size_ > pieceBytes && size_ > largestCacheBytes(); }

private:
  bool isInstant() const final { return size_ <= instantBytes; }
  void describe(trace::Label& label) const final { trace::describeTransfer(label, size_); }
  void work(uint32_t thread) final {
    pieces_.drain(thread, [&](uint64_t piece) {
      transfer(piece * pieceBytes, std::min((piece + 1) * pieceBytes, size_));
    });
    if (outgrowsCache()) std::atomic_thread_fence(std::memory_order_seq_cst);
  }

  size_t size_;
  WorkRanges pieces_;
};

class Copy final : public Transfer {
public:
  Copy(CopyEnd target, CopyEnd source, const Extent& region)
      : Transfer(itemCount(region)), target_(std::move(target)), source_(std::move(source)), region_(region) {
  }

private:
  void account(profile::Entry& entry) const override {
    Transfer::account(entry);
    entry.wasIdle = seemsIdle_;
  }

  std::byte* address(const CopyEnd& side, size_t row, size_t column) const {
    return startOf(side) + row / region_[1] * side.slicePitch + row % region_[1] * side.rowPitch + column;
  }

  void transfer(size_t begin, size_t end) override {
    while (begin < end) {
      size_t row = begin / region_[0];
      size_t column = begin % region_[0];
      size_t count = std::min(region_[0] - column, end - begin);
      std::byte* target = address(target_, row, column);
      const std::byte* source = address(source_, row, column);
      begin += count;
      if (seemsIdle_.load(std::memory_order_relaxed)) {
        // Comparing stops at the first difference, and otherwise takes the place of the copy and its time.
        if (std::memcmp(target, source, count) == 0) continue;
        seemsIdle_ = false;
      }
      // A buffer may be read into the very memory that it uses.
      bool overlaps = std::less<>()(target, source + count) && std::less<>()(source, target + count);
      if (outgrowsCache() && count >= instantBytes && !overlaps)
        stream(target, source, count);
      else
        std::memmove(target, source, count);
    }
  }

  CopyEnd target_;
  CopyEnd source_;
  Extent region_;
  std::atomic<bool> seemsIdle_ = profile::depth() >= profile::Depth::Lines;
};

class Fill final : public Transfer {
public:
  Fill(CopyEnd target, size_t size, std::span<const std::byte> pattern)
      : Transfer(size), target_(std::move(target)) {
    for (size_t i = 0; i < block_.size(); i += pattern.size()) std::ranges::copy(pattern, &block_[i]);
  }

private:
  void transfer(size_t begin, size_t end) override {
    std::byte* target = startOf(target_);
    // A local copy, which the compiler can keep in registers.
    const auto block = block_;
    if (outgrowsCache())
      for (; end - begin >= block.size(); begin += block.size())
        stream(target + begin, block.data(), block.size());
    for (; end - begin >= block.size(); begin += block.size())
      std::memcpy(target + begin, block.data(), block.size());
    std::memcpy(target + begin, block.data(), end - begin);
  }

  CopyEnd target_;
  std::array<std::byte, maxFillPatternBytes> block_{};
};

class Call final : public Task {
public:
  explicit Call(std::function<void()> function) : function_(std::move(function)) { setShape(1, false); }

private:
  void work(uint32_t) override try { function_(); } catch (const Error& error) {
    status_ = error.code();
    event().context().reportError(error.what());
  } catch (const std::bad_alloc&) {
    status_ = CL_OUT_OF_HOST_MEMORY;
  }
  cl_int conclude() override { return status_; }

  std::function<void()> function_;
  cl_int status_ = CL_COMPLETE;
};

} // namespace

std::unique_ptr<Job> makeCopy(CopyEnd target, CopyEnd source, const Extent& region) {
  return std::make_unique<Copy>(std::move(target), std::move(source), region);
}

std::unique_ptr<Job> makeFill(CopyEnd target, size_t size, std::span<const std::byte> pattern) {
  return std::make_unique<Fill>(std::move(target), size, pattern);
}

std::unique_ptr<Job> makeCall(std::function<void()> function) {
  return std::make_unique<Call>(std::move(function));
}

} // namespace weft::host
