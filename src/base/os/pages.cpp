#include "base/os/pages.h"

#include <sys/mman.h>

namespace weft {

Pages::Pages(size_t size, Use use) {
  int flags = use == Sparse ? MAP_NORESERVE : 0;
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (address == MAP_FAILED) return;
  data_ = static_cast<std::byte*>(address);
  size_ = size;
}

Pages::~Pages() {
  if (data_) munmap(data_, size_);
}

bool Pages::guardStart(size_t bytes) const { return data_ && mprotect(data_, bytes, PROT_NONE) == 0; }

void Pages::preferHuge(std::byte* start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

} // namespace weft
