#include "compiler/frontend/read_kernels.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {

Expected<std::unique_ptr<Module>> readKernels(StringRef bitcode, ArrayRef<StringRef> names,
                                              LLVMContext& context) {
  std::unique_ptr<Module> module;
  if (Error error = getLazyBitcodeModule(MemoryBufferRef(bitcode, "program"), context).moveInto(module))
    return error;
  SmallVector<Function*> pending;
  // No body has been read yet, so a function that has a use is named by a variable.
  for (Function& function : *module)
    if (!function.materialized_use_empty()) pending.push_back(&function);
  for (StringRef name : names) pending.push_back(module->getFunction(name));
  while (!pending.empty()) {
    Function* function = pending.pop_back_val();
    if (!function || !function->isMaterializable()) continue;
    if (Error error = function->materialize()) return error;
    for (Instruction& instruction : instructions(*function))
      for (Value* operand : instruction.operands())
        if (auto* callee = dyn_cast<Function>(operand->stripPointerCasts())) pending.push_back(callee);
  }
  for (Function& function : *module) {
    if (!function.isMaterializable()) continue;
    function.deleteBody();
    function.setComdat(nullptr);
  }
  if (Error error = module->materializeAll()) return error;
  return module;
}

} // namespace weft::compiler
