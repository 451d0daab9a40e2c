#include "devices/gpu/cuda/gpu.h"

#include <bit>
#include <cmath>
#include <mutex>

namespace weft::cuda {
namespace {

/// The driver gives the time between events as a float, and the two clocks drift.
constexpr uint64_t anchorLifetime = 200'000'000;

Address addressOf(const void* host) { return reinterpret_cast<uintptr_t>(host); }

} // namespace

Gpu::Current::Current(Gpu& gpu) {
  if (!gpu.context_.load(std::memory_order_acquire)) gpu.createContext();
  check(driver().pushContext(gpu.context_), "entering the context");
}

Gpu::Current::~Current() {
  ContextHandle own = nullptr;
  driver().popContext(&own);
}

void Gpu::createContext() {
  std::lock_guard lock(mutex_);
  if (context_) return;
  ContextHandle context = nullptr;
  check(driver().retainContext(&context, number_), "creating a context");
  check(driver().pushContext(context), "entering the context");
  Result result = driver().createStream(&transfers_, nonBlockingStream);
  if (result == success) result = driver().createStream(&clockStream_, nonBlockingStream);
  if (result == success) result = driver().createEvent(&anchor_, 0);
  driver().popContext(&context);
  check(result, "creating a stream");
  context_ = context;
}

uint32_t Gpu::attribute(DeviceAttribute which) const {
  int value = 0;
  driver().deviceAttribute(&value, which, number_);
  return value;
}

uint64_t Gpu::allocate(size_t size, MemoryKind kind) {
  Current current(*this);
  Address address = 0;
  void* pinned = nullptr;
  Result result = kind == MemoryKind::Device ? driver().allocate(&address, size)
                  : staysOnHost(kind)
                      ? driver().allocatePinned(&pinned, size, pinForAllContexts | mapForDevices)
                      : driver().allocateManaged(&address, size, attachGlobally);
  check(result, kind == MemoryKind::Device ? "allocating a buffer" : "allocating shared memory",
        CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return pinned ? addressOf(pinned) : address;
}

void Gpu::free(uint64_t address, MemoryKind kind) noexcept {
  attempt([&] {
    staysOnHost(kind) ? driver().freePinned(std::bit_cast<void*>(address)) : driver().free(address);
  });
}

void Gpu::copy(Address target, Address source, size_t size) {
  Current current(*this);
  check(driver().copy(target, source, size, transfers_), "moving a buffer");
  check(driver().awaitStream(transfers_), "moving a buffer");
}

void Gpu::clear(uint64_t address, size_t size) {
  Current current(*this);
  check(driver().fillBytes(address, 0, size, transfers_), "clearing new memory");
  check(driver().awaitStream(transfers_), "clearing new memory");
}

void Gpu::upload(uint64_t target, const std::byte* source, size_t size) {
  copy(target, addressOf(source), size);
}
void Gpu::download(std::byte* target, uint64_t source, size_t size) { copy(addressOf(target), source, size); }

bool Gpu::pin(std::byte* pages, size_t size) noexcept {
  bool isPinned = false;
  attempt([&] { isPinned = driver().pin(pages, size, pinForAllContexts) == success; });
  return isPinned;
}

void Gpu::unpin(std::byte* pages) noexcept {
  attempt([&] { driver().unpin(pages); });
}

uint64_t Gpu::timeOf(EventHandle event) {
  std::lock_guard lock(mutex_);
  if (monotonicTime() - anchorTime_ > anchorLifetime) {
    // The event cannot happen before it is asked for, so no time comes out later than it was.
    uint64_t asked = monotonicTime();
    check(driver().recordEvent(anchor_, clockStream_), "reading the clock");
    check(driver().awaitStream(clockStream_), "reading the clock");
    anchorTime_ = asked;
  }
  float milliseconds = 0;
  check(driver().millisecondsBetween(&milliseconds, anchor_, event), "reading the clock");
  return anchorTime_ + std::llround(milliseconds * 1e6);
}

} // namespace weft::cuda
