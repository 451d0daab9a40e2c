// What a thread needs around a call of a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::cpu {

/// At least `size` bytes that belong to this thread until its next call, page-aligned. Null if the system
/// refuses. Only the pages that kernels touch use memory.
std::byte* threadArena(size_t size);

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

} // namespace weft::cpu
