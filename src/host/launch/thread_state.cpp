#include "host/launch/thread_state.h"

#include "base/os/pages.h"
#include "base/os/threads.h"

#include <algorithm>
#include <new>

namespace weft::host {
namespace {

constexpr size_t smallestArena = size_t{1} << 20;

#if defined(__x86_64__)
constexpr uint64_t defaultFloatState = 0x1f80;
uint64_t floatState() { return __builtin_ia32_stmxcsr(); }
void setFloatState(uint64_t state) { __builtin_ia32_ldmxcsr(state); }
#elif defined(__aarch64__)
// The control register in the low half, and the status register in the high one.
constexpr uint64_t defaultFloatState = 0;
uint64_t floatState() {
  uint64_t control = 0;
  uint64_t status = 0;
  asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status));
  return status << 32 | control;
}
void setFloatState(uint64_t state) {
  asm volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(state & 0xffffffff), "r"(state >> 32));
}
#endif

constinit thread_local abi::ThreadMemory kernelMemory{};

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

} // namespace

std::byte* threadArena(size_t size) {
  static const ThreadPointer own([](void* arena) { delete static_cast<Pages*>(arena); });
  auto* arena = static_cast<Pages*>(own.get());
  if (!arena) {
    arena = new (std::nothrow) Pages;
    if (!arena || !own.set(arena)) {
      delete arena;
      return nullptr;
    }
  }
  size = std::max(size, smallestArena);
  if (arena->size() < size) *arena = Pages(size, Pages::Sparse);
  return arena->data();
}

void setThreadMemory(const std::byte* localMemory, const std::byte* workspace, size_t workspaceBytes,
                     const void* stackTop) {
  kernelMemory = {.localMemory = {addressOf(localMemory), addressOf(workspace) - addressOf(localMemory) - 1},
                  .workspace = {addressOf(workspace), workspaceBytes},
                  .stack = {addressOf(stackTop), 0}};
}

const abi::ThreadMemory* threadMemory() {
  // The kernel called this, so its variables lie between this frame and the top.
  uint64_t top = kernelMemory.stack.first + kernelMemory.stack.size;
  uint64_t bottom = addressOf(__builtin_frame_address(0));
  kernelMemory.stack = {bottom, top - bottom};
  return &kernelMemory;
}

DefaultFloatMode::DefaultFloatMode() : saved_(floatState()) { setFloatState(defaultFloatState); }

DefaultFloatMode::~DefaultFloatMode() { setFloatState(saved_); }

} // namespace weft::host
