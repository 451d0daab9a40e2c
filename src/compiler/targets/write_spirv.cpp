#include "compiler/targets/write_spirv.h"

#include "compiler/common/fpga_dialect.h"
#include "compiler/common/source_names.h"
#include "compiler/transform/optimiser.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace weft::compiler {

Expected<std::string> writeSpirv(Module& module) {
  PrettyStackTraceString stage("Writing SPIR-V");
  if (any_of(module.globals(), fpga::channelOf)) return createStringError("SPIR-V has no channels");
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  Triple triple("spirv64v1.4-unknown-unknown");
  std::string failure;
  const Target* backEnd = TargetRegistry::lookupTarget(triple, failure);
  if (!backEnd) return createStringError(failure);
  std::unique_ptr<TargetMachine> machine(
      backEnd->createTargetMachine(triple, "", "", {}, {}, {}, CodeGenOptLevel::None));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  StripDebugInfo(module);
  for (Function& function : module)
    if (function.getName().starts_with(kernelBodyPrefix) && !function.isDeclaration()) {
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
      function.setLinkage(GlobalValue::InternalLinkage);
    }
  Optimiser(*machine).run(module, "always-inline,function(mem2reg,simplifycfg),globaldce");

  SmallString<0> code;
  raw_svector_ostream out(code);
  legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile))
    return createStringError("this LLVM cannot write SPIR-V");
  passes.run(module);
  return std::string(code);
}

} // namespace weft::compiler
