#include "base/os/kept_stream.h"

#include "base/os/files.h"
#include "base/os/kept_descriptor.h"

#include <unistd.h>

#include <memory>
#include <tuple>

namespace weft {
namespace {

ssize_t readKept(void* kept, char* bytes, size_t size) {
  return ::read(static_cast<KeptDescriptor*>(kept)->get(), bytes, size);
}

ssize_t writeKept(void* kept, const char* bytes, size_t size) {
  int number = static_cast<KeptDescriptor*>(kept)->get();
  if (off_t end = lseek(number, 0, SEEK_CUR); end >= 0 && !mayGrowFileTo(end + size)) return 0;
  return writeAll(number, {bytes, size}) ? static_cast<ssize_t>(size) : 0;
}

int closeKept(void* kept) {
  delete static_cast<KeptDescriptor*>(kept);
  return 0;
}

std::FILE* streamOver(KeptDescriptor* file, bool writes) {
#ifdef __ANDROID__
  auto read =
      +[](void* kept, char* bytes, int size) { return static_cast<int>(readKept(kept, bytes, size)); };
  auto write =
      +[](void* kept, const char* bytes, int size) { return static_cast<int>(writeKept(kept, bytes, size)); };
  return funopen(file, writes ? nullptr : read, writes ? write : nullptr, nullptr, closeKept);
#else
  return fopencookie(file, writes ? "w" : "r", {readKept, writeKept, nullptr, closeKept});
#endif
}

} // namespace

std::FILE* openStream(const std::string& path, bool writes) {
  auto file = std::make_unique<KeptDescriptor>(openFile(path, writes ? OpenMode::Replace : OpenMode::Read));
  if (!*file) return nullptr;
  std::FILE* stream = streamOver(file.get(), writes);
  if (stream) std::ignore = file.release();
  return stream;
}

} // namespace weft
