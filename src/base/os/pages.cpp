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

// MADV_POPULATE_WRITE would keep every other thread from mapping memory meanwhile. The exchange changes no
// byte, whatever other threads write, which ThreadSanitizer cannot know.
[[clang::disable_sanitizer_instrumentation]] void Pages::populate(std::span<std::byte> pages) {
  constexpr size_t smallestPage = 4096;
  for (size_t offset = 0; offset < pages.size(); offset += smallestPage) {
    char zero = 0;
    __atomic_compare_exchange_n(reinterpret_cast<char*>(&pages[offset]), &zero, 0, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
  }
}

Pages Pages::ofFile(int file, size_t size) {
  Pages pages;
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) return pages;
  pages.data_ = static_cast<std::byte*>(address);
  pages.size_ = size;
  return pages;
}

Pages Pages::huge(size_t size) {
  Pages pages(size + hugePageBytes, Dense);
  if (!pages.data_) return pages;
  size_t skipped = -reinterpret_cast<uintptr_t>(pages.data_) % hugePageBytes;
  if (skipped) munmap(pages.data_, skipped);
  pages.data_ += skipped;
  pages.size_ -= skipped;
  madvise(pages.data_, size, MADV_HUGEPAGE);
  return pages;
}

} // namespace weft
