// One card: its driver context, its memory and its clock.
#pragma once

#include "devices/gpu/common/driver.h"
#include "runtime/memory/residence.h"

namespace weft::gpu {

class Gpu final : public DeviceMemory {
public:
  /// Makes the card's context the calling thread's for a while, leaving the application's own alone.
  class Current {
  public:
    /// The first use creates the context, and so may throw an `Error`.
    explicit Current(Gpu& gpu);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { driver_.leave(outer_); }

  private:
    const Driver& driver_;
    ContextHandle outer_ = nullptr;
  };

  /// Unless the card `sharesPagesOnDemand`, pinned memory takes the place of managed: the host would fault on
  /// any managed page while any kernel runs.
  Gpu(const Driver& driver, Card card) : driver_(driver), card_(std::move(card)) {}

  const Driver& driver() const { return driver_; }
  const Card& card() const { return card_; }

  uint64_t allocate(size_t size, MemoryKind kind) override;
  void free(uint64_t address, MemoryKind kind) noexcept override;
  void clear(uint64_t address, size_t size) override;
  void upload(uint64_t target, const std::byte* source, size_t size) override;
  void download(std::byte* target, uint64_t source, size_t size) override;
  bool pin(std::byte* pages, size_t size) noexcept override;
  void unpin(std::byte* pages) noexcept override;
  /// Between any two addresses, apart from all queues. Returns when the bytes have arrived.
  void copy(Address target, Address source, size_t size);

  /// Lends `stagingBytes` of pinned memory from a small stock; zero if that has run out.
  static constexpr size_t stagingBytes = 64 << 10;
  Address takeStaging();
  void giveStaging(Address piece) noexcept;

  /// When a finished, timed event happened, on the clock of `monotonicTime`. Requires a `Current`.
  uint64_t timeOf(EventHandle event);

  /// After a pause the driver's code has left the host's caches, and a launch takes it some 20 µs longer.
  /// That would count as the kernel's time if it came after the event for its start, so this launches nothing
  /// first. Requires a `Current`.
  void warmUp(StreamHandle stream);

  /// For destructors: calls `action` with the context current, if that can be done.
  template <class Action>
  void attempt(Action action) noexcept {
    ContextHandle outer = nullptr;
    if (!context_ || driver_.enter(context_, &outer) != success) return;
    action();
    driver_.leave(outer);
  }

private:
  void createContext();
  bool staysOnHost(MemoryKind kind) const {
    return kind == MemoryKind::Pinned ||
           (kind == MemoryKind::Managed && !card_.description.sharesPagesOnDemand);
  }

  const Driver& driver_;
  Card card_;
  Mutex mutex_;
  std::atomic<ContextHandle> context_ = nullptr;
  StreamHandle transfers_ = nullptr;
  /// An event whose time on the host's clock is known.
  StreamHandle clockStream_ = nullptr;
  EventHandle anchor_ = nullptr;
  uint64_t anchorTime_ = 0;
  std::optional<FunctionHandle> idle_;
  Mutex stagingMutex_;
  /// Has room for all once they are allocated.
  std::vector<Address> spareStaging_;
};

} // namespace weft::gpu
