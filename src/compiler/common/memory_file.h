#pragma once

#include "base/os/files.h"

#include <llvm/Support/Error.h>

#include <string>

namespace weft::compiler {

/// A file for tools that want a path. It needs no disk and no cleaning up, and a child process inherits it.
class MemoryFile {
public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;

  /// Fails past the process's limit on a file's size.
  llvm::Error write(llvm::StringRef bytes) const;
  llvm::Expected<std::string> read() const;

  const Descriptor descriptor;
  const std::string path;
};

} // namespace weft::compiler
