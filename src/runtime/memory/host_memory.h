#pragma once

#include "base/os/pages.h"
#include "runtime/memory/page_heap.h"

#include <cstdlib>
#include <memory>
#include <optional>

namespace weft {

/// The storage of a buffer in host memory, aligned to `abi::maxAlignment`.
///
/// Large blocks get huge pages. Successive ones start at different offsets within a page, because a kernel
/// that walks several buffers at one index would otherwise fight over a single cache set.
class HostMemory {
public:
  enum class Contents : uint8_t { Zero, Any };

  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE. Pages that are fresh from the system stay untouched.
  explicit HostMemory(size_t size, Contents contents = Contents::Zero);

  std::byte* data() const { return data_; }
  bool hasOwnPages() const { return hasOwnPages_; }
  /// The pages that were fresh from the system. Their mapping lasts as long as this.
  std::span<std::byte> untouched() const { return untouched_; }

private:
  struct Free {
    void operator()(std::byte* block) const { std::free(block); }
  };

  std::unique_ptr<std::byte, Free> small_;
  std::optional<HeapBlock> medium_;
  Pages large_;
  std::byte* data_ = nullptr;
  std::span<std::byte> untouched_;
  bool hasOwnPages_ = false;
};

} // namespace weft
