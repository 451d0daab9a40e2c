#include "compiler/backends/gpu/inline_ptx.h"

#include "compiler/analysis/routines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isAssembly(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call && call->isInlineAsm();
}

} // namespace

void restoreConstraints(Function& function, Lowering&) {
  for (Instruction& instruction : instructions(function)) {
    if (!isAssembly(instruction)) continue;
    auto& call = cast<CallBase>(instruction);
    const auto& old = *cast<InlineAsm>(call.getCalledOperand());
    SmallVector<std::string> constraints;
    for (StringRef constraint : split(old.getConstraintString(), ',')) {
      StringRef letters = constraint.ltrim("=&");
      bool isPortable = letters.size() == 2 && letters[0] == 'r' && StringRef("chlqfd").contains(letters[1]);
      constraints.push_back(isPortable ? constraint.drop_back(2).str() + letters[1] : constraint.str());
    }
    call.setCalledOperand(InlineAsm::get(old.getFunctionType(), old.getAsmString(), join(constraints, ","),
                                         old.hasSideEffects()));
  }
}

bool hasInlinePtx(const Function& item) { return anyInstruction(item, isAssembly); }

} // namespace weft::compiler
