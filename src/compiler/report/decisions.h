// The decisions that passes take, kept with their source lines for users to read.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugLoc.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace weft::compiler {

struct Decision {
  std::string kernel;
  /// What was decided about, such as `region`, `branch`, `loop`, `load` or `store`.
  std::string subject;
  std::string text;
  /// The place in the user's source; empty and zero for the kernel as a whole.
  std::string file;
  unsigned line = 0;

  bool operator==(const Decision&) const = default;
};

class Decisions {
public:
  /// Later records belong to this kernel.
  void enterKernel(llvm::StringRef name) { kernel = name; }

  /// Adds a decision unless the same one is already known, as it is for copies of unrolled code.
  void record(llvm::StringRef subject, const llvm::DebugLoc& where, const llvm::Twine& text);

  const std::vector<Decision>& all() const { return decisions; }

  /// Prints a line for each decision: `file:line: kernel: subject: text`.
  void print(llvm::raw_ostream& out) const;

private:
  std::string kernel;
  std::vector<Decision> decisions;
  llvm::StringSet<> seen;
};

} // namespace weft::compiler
