#include "compiler/frontend/read_ir.h"

#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace weft::compiler {

Expected<std::unique_ptr<Module>> readIr(const std::string& bytes, StringRef name, LLVMContext& context) {
  SMDiagnostic diagnostic;
  std::string faults;
  raw_string_ostream out(faults);
  std::unique_ptr<Module> module = parseIR(MemoryBufferRef(bytes, name), diagnostic, context);
  if (!module)
    diagnostic.print(nullptr, out, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  else if (!verifyModule(*module, &out))
    return module;
  return createStringError("the IR is not valid:\n" + StringRef(faults).rtrim());
}

} // namespace weft::compiler
