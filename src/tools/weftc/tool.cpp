#include "tools/weftc/tool.h"

#include "base/os/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/WithColor.h>

#include <random>

using namespace llvm;

namespace weft {
namespace {

std::error_code writeInPlace(StringRef path, StringRef bytes, sys::fs::CreationDisposition disposition) {
  if (path == "-") {
    outs() << bytes;
    return {};
  }
  std::error_code error;
  raw_fd_ostream out(path, error, disposition);
  if (error) return error;
  out << bytes;
  out.close();
  error = out.error();
  out.clear_error();
  return error;
}

Error errorOfFile(StringRef path, std::error_code error) {
  return error ? createFileError(path, error) : Error::success();
}

} // namespace

int failAs(StringRef tool, ExitStatus status, Error error) {
  WithColor::error(errs(), tool) << toString(std::move(error)) << '\n';
  return status;
}

bool wantsColour() { return errs().has_colors() && !getenv("NO_COLOR"); }

void appendOption(std::string& options, StringRef word) {
  options += '"';
  for (char letter : word) {
    if (letter == '"' || letter == '\\') options += '\\';
    options += letter;
  }
  options += "\" ";
}

Expected<std::string> readInput(StringRef path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file) return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

Error writeFile(StringRef path, StringRef bytes) {
  // A device or a pipe must not be replaced.
  sys::fs::file_status status;
  if (path == "-" || (!sys::fs::status(path, status) && !sys::fs::is_regular_file(status)))
    return errorOfFile(path, writeInPlace(path, bytes, sys::fs::CD_OpenExisting));
  // LLVM's own drafts take a `%` in the path for a random digit, and lengthen a name that may be at the
  // limit.
  SmallString<128> draft(sys::path::parent_path(path));
  sys::path::append(draft, ".weftc-" + utohexstr(std::random_device()()) + '-' + utostr(processId()));
  std::error_code error = writeInPlace(draft, bytes, sys::fs::CD_CreateNew);
  if (!error) error = sys::fs::rename(draft, path);
  if (error) std::ignore = sys::fs::remove(draft);
  return errorOfFile(path, error);
}

} // namespace weft
