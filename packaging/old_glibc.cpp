// What code that was compiled against newer headers, as LLVM's archives were, needs of glibc beyond 2.28.
#include <cstdint>
#include <cstdlib>

#include <malloc.h>
#include <sys/random.h>

namespace weft {

/// The version of `struct stat`.
#ifdef __x86_64__
constexpr int layout = 1;
#else
constexpr int layout = 0;
#endif

int oldStat(int, const char*, void*) asm("__xstat");
int oldLinkStat(int, const char*, void*) asm("__lxstat");
int oldFileStat(int, int, void*) asm("__fxstat");
struct mallinfo oldMallocInfo() asm("mallinfo");

int pathStat(const char* path, void* status) asm("stat");
int linkStat(const char* path, void* status) asm("lstat");
int fileStat(int file, void* status) asm("fstat");
struct mallinfo2 mallocInfo() asm("mallinfo2");
uint32_t randomNumber() asm("arc4random");

int pathStat(const char* path, void* status) { return oldStat(layout, path, status); }
int linkStat(const char* path, void* status) { return oldLinkStat(layout, path, status); }
int fileStat(int file, void* status) { return oldFileStat(layout, file, status); }

/// LLVM reads only the bytes in use.
struct mallinfo2 mallocInfo() {
  struct mallinfo2 info{};
  info.uordblks = static_cast<unsigned>(oldMallocInfo().uordblks);
  return info;
}

uint32_t randomNumber() {
  uint32_t number = 0;
  if (getrandom(&number, sizeof number, 0) != sizeof number) std::abort();
  return number;
}

/// Zero is always safe.
char isSingleThreaded asm("__libc_single_threaded") = 0;

} // namespace weft
