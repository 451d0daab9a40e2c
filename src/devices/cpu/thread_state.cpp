#include "devices/cpu/thread_state.h"

#include "runtime/system.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace weft::cpu {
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

/// Not a `thread_local` object: those are destroyed before exit handlers run, which may still launch kernels.
pthread_key_t arenaKey() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* arena) { delete static_cast<Pages*>(arena); });
    return created;
  }();
  return key;
}

constinit thread_local abi::ThreadMemory kernelMemory{};

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

} // namespace

std::byte* threadArena(size_t size) {
  auto* arena = static_cast<Pages*>(pthread_getspecific(arenaKey()));
  if (!arena) {
    arena = new (std::nothrow) Pages;
    if (!arena || pthread_setspecific(arenaKey(), arena) != 0) {
      delete arena;
      return nullptr;
    }
  }
  size = std::max(size, smallestArena);
  if (arena->size() < size) *arena = Pages(size, MAP_NORESERVE);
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

} // namespace weft::cpu
