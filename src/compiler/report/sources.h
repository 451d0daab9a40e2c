#pragma once

#include "compiler/report/report.h"

#include <llvm/ADT/StringMap.h>

namespace weft::compiler {

/// The text of the files that places refer to, as valid UTF-8.
class Sources {
public:
  /// Files that are not added are read when they are needed, with relative paths starting from `directory`.
  explicit Sources(std::string directory = {}) : directory(std::move(directory)) {}
  void add(llvm::StringRef file, llvm::StringRef text);

  /// Empty if the file cannot be read.
  const std::vector<std::string>& linesOf(llvm::StringRef file);
  /// Without the space around it.
  llvm::StringRef textAt(const Place& place);

private:
  std::string directory;
  llvm::StringMap<std::vector<std::string>> files;
};

/// Replaces bytes that are not UTF-8.
std::string asUtf8(llvm::StringRef text);
/// As HTML. Everything in a page that may come from users goes through this.
std::string escaped(llvm::StringRef text);

} // namespace weft::compiler
