#include "devices/gpu/common/gpu.h"

#include <bit>
#include <cmath>
#include <mutex>

namespace weft::gpu {
namespace {

/// The driver gives the time between events as a float, and the two clocks drift.
constexpr uint64_t anchorLifetime = 200'000'000;

Address addressOf(const void* host) { return reinterpret_cast<uintptr_t>(host); }

} // namespace

Gpu::Current::Current(Gpu& gpu) : driver_(gpu.driver_) {
  if (!gpu.context_.load(std::memory_order_acquire)) gpu.createContext();
  driver_.check(driver_.enter(gpu.context_, &outer_), "entering the context");
}

void Gpu::createContext() {
  std::lock_guard lock(mutex_);
  if (context_) return;
  ContextHandle context = nullptr;
  ContextHandle outer = nullptr;
  driver_.check(driver_.openContext(&context, card_), "creating a context");
  driver_.check(driver_.enter(context, &outer), "entering the context");
  Result result = driver_.createStream(&transfers_, nonBlockingStream);
  if (result == success) result = driver_.createStream(&clockStream_, nonBlockingStream);
  if (result == success) result = driver_.createEvent(&anchor_, 0);
  driver_.leave(outer);
  driver_.check(result, "creating a stream");
  context_ = context;
}

uint64_t Gpu::allocate(size_t size, MemoryKind kind) {
  Current current(*this);
  Address address = 0;
  void* pinned = nullptr;
  Result result = kind == MemoryKind::Device ? driver_.allocate(&address, size)
                  : staysOnHost(kind)
                      ? driver_.allocatePinned(&pinned, size, pinForAllContexts | mapForDevices)
                      : driver_.allocateManaged(&address, size, attachGlobally);
  driver_.check(result, kind == MemoryKind::Device ? "allocating a buffer" : "allocating shared memory",
                CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return pinned ? addressOf(pinned) : address;
}

void Gpu::free(uint64_t address, MemoryKind kind) noexcept {
  attempt(
      [&] { staysOnHost(kind) ? driver_.freePinned(std::bit_cast<void*>(address)) : driver_.free(address); });
}

void Gpu::copy(Address target, Address source, size_t size) {
  Current current(*this);
  driver_.check(driver_.copy(target, source, size, transfers_), "moving a buffer");
  driver_.check(driver_.awaitStream(transfers_), "moving a buffer");
}

void Gpu::clear(uint64_t address, size_t size) {
  Current current(*this);
  driver_.check(driver_.fillBytes(address, 0, size, transfers_), "clearing new memory");
  driver_.check(driver_.awaitStream(transfers_), "clearing new memory");
}

void Gpu::upload(uint64_t target, const std::byte* source, size_t size) {
  copy(target, addressOf(source), size);
}
void Gpu::download(std::byte* target, uint64_t source, size_t size) { copy(addressOf(target), source, size); }

bool Gpu::pin(std::byte* pages, size_t size) noexcept {
  bool isPinned = false;
  attempt([&] { isPinned = driver_.pin(pages, size, pinForAllContexts) == success; });
  return isPinned;
}

void Gpu::unpin(std::byte* pages) noexcept {
  attempt([&] { driver_.unpin(pages); });
}

Address Gpu::takeStaging() {
  constexpr size_t pieces = 32;
  std::lock_guard lock(stagingMutex_);
  if (spareStaging_.capacity() == 0) {
    spareStaging_.reserve(pieces);
    Address all = allocate(pieces * stagingBytes, MemoryKind::Pinned);
    for (size_t i = 0; i < pieces; ++i) spareStaging_.push_back(all + i * stagingBytes);
  }
  if (spareStaging_.empty()) return 0;
  Address piece = spareStaging_.back();
  spareStaging_.pop_back();
  return piece;
}

void Gpu::giveStaging(Address piece) noexcept {
  std::lock_guard lock(stagingMutex_);
  spareStaging_.push_back(piece);
}

void Gpu::warmUp(StreamHandle stream) {
  std::unique_lock lock(mutex_);
  if (std::string code = idle_ ? "" : driver_.idleCode(); !code.empty())
    driver_.function(&idle_.emplace(), driver_.loadModule(code), "idle");
  FunctionHandle idle = idle_.value_or(nullptr);
  lock.unlock();
  if (idle) driver_.launchKernel(idle, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr);
}

uint64_t Gpu::timeOf(EventHandle event) {
  std::lock_guard lock(mutex_);
  if (monotonicTime() - anchorTime_ > anchorLifetime) {
    // The event cannot happen before it is asked for, so no time comes out later than it was.
    uint64_t asked = monotonicTime();
    driver_.check(driver_.recordEvent(anchor_, clockStream_), "reading the clock");
    driver_.check(driver_.awaitStream(clockStream_), "reading the clock");
    anchorTime_ = asked;
  }
  float milliseconds = 0;
  driver_.check(driver_.millisecondsBetween(&milliseconds, anchor_, event), "reading the clock");
  return anchorTime_ + std::llround(milliseconds * 1e6);
}

} // namespace weft::gpu
