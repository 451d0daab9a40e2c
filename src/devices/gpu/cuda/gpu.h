// One card: its driver context, its memory and its clock.
#pragma once

#include "devices/gpu/cuda/driver.h"
#include "runtime/memory/residence.h"

namespace weft::cuda {

class Gpu final : public DeviceMemory {
public:
  /// Makes the card's context the calling thread's for a while, leaving the application's own alone.
  class Current {
  public:
    /// The first use creates the context, and so may throw an `Error`.
    explicit Current(Gpu& gpu);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();
  };

  /// `number` is the driver's. Unless it `managesMemory`, pinned memory takes the place of managed: without
  /// concurrent managed access, the host faults on any managed page while any kernel runs.
  explicit Gpu(int number, bool managesMemory = false) : number_(number), managesMemory_(managesMemory) {}

  int number() const { return number_; }
  uint32_t attribute(DeviceAttribute which) const;
  /// As in `sm_90`.
  uint32_t architecture() const {
    return attribute(DeviceAttribute::MajorVersion) * 10 + attribute(DeviceAttribute::MinorVersion);
  }

  uint64_t allocate(size_t size, MemoryKind kind) override;
  void free(uint64_t address, MemoryKind kind) noexcept override;
  void clear(uint64_t address, size_t size) override;
  void upload(uint64_t target, const std::byte* source, size_t size) override;
  void download(std::byte* target, uint64_t source, size_t size) override;
  bool pin(std::byte* pages, size_t size) noexcept override;
  void unpin(std::byte* pages) noexcept override;
  /// Between any two addresses, apart from all queues. Returns when the bytes have arrived.
  void copy(Address target, Address source, size_t size);

  /// When a finished, timed event happened, on the clock of `monotonicTime`. Requires a `Current`.
  uint64_t timeOf(EventHandle event);

  /// For destructors: calls `action` with the context current, if that can be done.
  template <class Action>
  void attempt(Action action) noexcept {
    if (driver().pushContext(context_) != success) return;
    action();
    ContextHandle own = nullptr;
    driver().popContext(&own);
  }

private:
  void createContext();
  bool staysOnHost(MemoryKind kind) const {
    return kind == MemoryKind::Pinned || (kind == MemoryKind::Managed && !managesMemory_);
  }

  int number_;
  bool managesMemory_;
  Mutex mutex_;
  std::atomic<ContextHandle> context_ = nullptr;
  StreamHandle transfers_ = nullptr;
  /// An event whose time on the host's clock is known.
  StreamHandle clockStream_ = nullptr;
  EventHandle anchor_ = nullptr;
  uint64_t anchorTime_ = 0;
};

} // namespace weft::cuda
