#include "weftc/tool.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace weft {

int failAs(StringRef tool, ExitStatus status, Error error) {
  WithColor::error(errs(), tool) << toString(std::move(error)) << '\n';
  return status;
}

bool wantsColour() { return errs().has_colors() && !getenv("NO_COLOR"); }

std::string workingDirectory() {
  SmallString<128> directory;
  return sys::fs::current_path(directory) ? "" : directory.str().str();
}

void appendOption(std::string& options, StringRef word) {
  raw_string_ostream out(options);
  sys::printArg(out, word, /*Quote=*/true);
  out << ' ';
}

Expected<std::string> readFile(StringRef path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file) return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

Error writeFile(StringRef path, StringRef bytes) {
  return writeToOutput(path, [&](raw_ostream& out) { return out << bytes, Error::success(); });
}

} // namespace weft
