// What the HTML pages of reports and of profiles share.
#pragma once

#include "compiler/report/sources.h"

#include <llvm/Support/raw_ostream.h>

#include <map>

namespace weft::compiler {

/// The page is one file that loads nothing else. `title` is text.
void beginPage(llvm::raw_ostream& out, llvm::StringRef title);
void endPage(llvm::raw_ostream& out);

/// A kernel's source beside its assembly. A click on a line of either shows its part of the other.
class Panes {
public:
  /// `index` tells the page's kernels apart.
  Panes(size_t index, llvm::ArrayRef<AssemblyLine> assembly);

  /// Shows the line, with `html` below it unless that is empty. What repeats is shown once, with a count.
  void annotate(const Place& place, const std::string& html = {});
  /// Shows the line, with its share of the time.
  void setShare(const Place& place, double share);

  /// Names a line in the page. It is made of numbers, and so needs no escaping.
  std::string keyOf(const Place& place) const;
  void write(llvm::raw_ostream& out, Sources& sources) const;

private:
  struct Line {
    std::vector<std::pair<std::string, unsigned>> notes;
    double share = 0;
  };
  using Lines = std::map<unsigned, Line>;

  void writeFile(llvm::raw_ostream& out, const std::string& file, const Lines& noted, Sources& sources) const;
  void writeAssembly(llvm::raw_ostream& out) const;
  void writeInstruction(llvm::raw_ostream& out, size_t row, bool isHot, bool isStart) const;

  size_t index;
  llvm::ArrayRef<AssemblyLine> assembly;
  std::map<std::string, Lines> files;
};

} // namespace weft::compiler
