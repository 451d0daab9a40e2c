#include "compiler/common/memory_file.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace weft::compiler {

MemoryFile::MemoryFile()
    : descriptor(memfd_create("weftc", 0)), path("/proc/self/fd/" + std::to_string(descriptor)) {
  if (descriptor < 0) reportFatalUsageError("cannot make a file in memory: " + Twine(sys::StrError()));
}

MemoryFile::~MemoryFile() { close(descriptor); }

Error MemoryFile::write(StringRef bytes) const {
  raw_fd_ostream out(descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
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
