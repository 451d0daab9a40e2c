#include "base/os/kept_stream.h"

#include "base/os/files.h"
#include "base/os/kept_descriptor.h"

#include <unistd.h>

#include <memory>
#include <tuple>

namespace weft {

std::FILE* openStream(const std::string& path, bool writes) {
  const char* mode = writes ? "w" : "r";
  auto file = std::make_unique<KeptDescriptor>(openFile(path, writes ? OpenMode::Replace : OpenMode::Read));
  if (!*file) return nullptr;
  cookie_io_functions_t functions{};
  functions.read = [](void* kept, char* bytes, size_t size) {
    return ::read(static_cast<KeptDescriptor*>(kept)->get(), bytes, size);
  };
  functions.write = [](void* kept, const char* bytes, size_t size) -> ssize_t {
    int number = static_cast<KeptDescriptor*>(kept)->get();
    if (off_t end = lseek(number, 0, SEEK_CUR); end >= 0 && !mayGrowFileTo(end + size)) return 0;
    return writeAll(number, {bytes, size}) ? static_cast<ssize_t>(size) : 0;
  };
  functions.close = [](void* kept) {
    delete static_cast<KeptDescriptor*>(kept);
    return 0;
  };
  std::FILE* stream = fopencookie(file.get(), mode, functions);
  if (stream) std::ignore = file.release();
  return stream;
}

} // namespace weft
