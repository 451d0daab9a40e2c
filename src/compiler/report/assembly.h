// Relates the back end's assembly to the source.
#pragma once

#include "compiler/report/sources.h"

#include <llvm/ADT/StringMap.h>

namespace weft::compiler {

class Assembly {
public:
  /// `text` was written with line tables.
  explicit Assembly(llvm::StringRef text);

  /// With each source line as a comment before its instructions. Debug directives stay only if asked for.
  /// In those comments `?` stands for control characters and, if the text `isAscii`, for all other bytes
  /// beyond it.
  std::string annotated(Sources& sources, llvm::StringRef commentMark, bool keepsDebugInfo,
                        bool isAscii) const;
  /// The labels and instructions of one function.
  std::vector<AssemblyLine> function(llvm::StringRef symbol) const;

private:
  struct Line : AssemblyLine {
    bool isDebugInfo;
  };
  std::vector<Line> lines;
  /// Where in them each function begins.
  llvm::StringMap<size_t> starts;
};

} // namespace weft::compiler
