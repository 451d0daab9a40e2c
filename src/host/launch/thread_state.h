// What a thread needs around a call of a kernel.
#pragma once

#include "abi/cpu.h"

#include <cstddef>
#include <cstdint>

namespace weft::host {

/// At least `size` bytes that belong to this thread until its next call, page-aligned. Null if the system
/// refuses. Only the pages that kernels touch use memory.
std::byte* threadArena(size_t size);

/// Says where the kernels that the calling function is about to run have their memory. `workspace` follows
/// `localMemory`, after a gap. `stackTop` is in the caller's frame: above it may lie an application's buffer.
void setThreadMemory(const std::byte* localMemory, const std::byte* workspace, size_t workspaceBytes,
                     const void* stackTop);

/// The import `thread_memory`.
const abi::ThreadMemory* threadMemory();

/// While this lives, the thread rounds to nearest, keeps denormals and traps nothing. The previous mode and
/// exception flags come back afterwards.
class DefaultFloatMode {
public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

private:
  uint64_t saved_;
};

} // namespace weft::host
