// Collects the decisions that passes take, with their source lines.
#pragma once

#include "compiler/report/report.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/raw_ostream.h>

namespace weft::compiler {

/// What repeats, as it does in unrolled code, is kept once.
class Decisions {
public:
  /// Without `isDetailed`, passes need not spend time on explanations.
  explicit Decisions(bool isDetailed = false) : detailed(isDetailed) {}
  bool isDetailed() const { return detailed; }

  /// Later records belong to this kernel.
  void enterKernel(llvm::StringRef name, const llvm::Function& source);
  KernelReport& kernel() { return reports.back(); }
  std::vector<KernelReport>& kernels() { return reports; }

  /// Adds a line to the remarks and a note to the report.
  void record(llvm::StringRef subject, const llvm::DebugLoc& where, const llvm::Twine& text);
  /// Adds only the remark, for what the report has in another form.
  bool remark(llvm::StringRef subject, const Place& place, const llvm::Twine& text);
  void add(AccessReport access);
  void add(Problem problem);

  /// Prints a line for each decision: `file:line: kernel: subject: text`.
  void print(llvm::raw_ostream& out) const { out << remarks; }

private:
  bool detailed;
  std::vector<KernelReport> reports;
  std::string remarks;
  llvm::StringSet<> seen;
};

} // namespace weft::compiler
