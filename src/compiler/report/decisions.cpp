#include "compiler/report/decisions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FormatVariadic.h>

namespace weft::compiler {
namespace {

std::string describe(const Decision& decision) {
  std::string place = decision.line ? llvm::formatv("{0}:{1}: ", decision.file, decision.line).str() : "";
  return llvm::formatv("{0}{1}: {2}: {3}", place, decision.kernel, decision.subject, decision.text);
}

} // namespace

void Decisions::record(llvm::StringRef subject, const llvm::DebugLoc& where, const llvm::Twine& text) {
  Decision decision{kernel, subject.str(), text.str(), "", 0};
  if (where && where.getLine()) {
    decision.file = where->getFilename();
    decision.line = where.getLine();
  }
  if (seen.insert(describe(decision)).second) decisions.push_back(std::move(decision));
}

void Decisions::print(llvm::raw_ostream& out) const {
  for (const Decision& decision : decisions) out << describe(decision) << '\n';
}

} // namespace weft::compiler
