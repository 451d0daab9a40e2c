#include "compiler/common/memory_file.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace weft::compiler {

MemoryFile::MemoryFile()
    : descriptor(memoryFile("weftc", /*isInherited=*/true)),
      path("/proc/self/fd/" + std::to_string(descriptor.get())) {
  if (!descriptor) reportFatalUsageError("cannot make a file in memory: " + Twine(sys::StrError()));
}

Error MemoryFile::write(StringRef bytes) const {
  raw_fd_ostream out(descriptor.get(), /*shouldClose=*/false, /*unbuffered=*/true);
  out << bytes;
  std::error_code error = out.error();
  out.clear_error();
  return error ? createStringError("cannot write a file in memory: " + error.message()) : Error::success();
}

Expected<std::string> MemoryFile::read() const {
  auto file = MemoryBuffer::getFile(path);
  if (!file) return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

} // namespace weft::compiler
