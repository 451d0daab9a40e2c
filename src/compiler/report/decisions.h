// Collects the decisions that passes take, with their source lines.
#pragma once

#include "compiler/report/report.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/raw_ostream.h>

namespace weft::compiler {

/// What repeats, as it does in unrolled code, is kept once.
class Decisions {
public:
  /// Without `isDetailed`, passes need not spend time on explanations.
  explicit Decisions(bool isDetailed = false) : detailed(isDetailed) {}
  bool isDetailed() const { return detailed; }

  /// Adds a report and selects it. `definition` may be null.
  void enterKernel(llvm::StringRef name, const llvm::DISubprogram* definition);
  /// Adds the report and the remarks of one of the kernels of `other`, which loses them.
  void takeKernel(Decisions& other, size_t index);
  /// Later records belong to this one of `kernels`.
  void selectKernel(size_t index) { selected = index; }
  KernelReport& kernel() { return reports[selected]; }
  std::vector<KernelReport>& kernels() { return reports; }

  /// Adds a line to the remarks and a note to the report.
  void record(llvm::StringRef subject, const llvm::DebugLoc& where, const llvm::Twine& text);
  /// Adds only the remark, for what the report has in another form.
  bool remark(llvm::StringRef subject, const Place& place, const llvm::Twine& text);
  void add(AccessReport access);
  void add(Problem problem);

  /// Prints a line for each decision: `file:line: kernel: subject: text`.
  void print(llvm::raw_ostream& out) const;

private:
  bool detailed;
  std::vector<KernelReport> reports;
  size_t selected = 0;
  /// For each report.
  std::vector<llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>> remarks;
};

} // namespace weft::compiler
