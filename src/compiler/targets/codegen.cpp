#include "compiler/targets/codegen.h"

#include "compiler/targets/cpu_pipeline.h"
#include "image/abi.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/IPO/Internalize.h>

using namespace llvm;

namespace weft::compiler {

void prepareForCodegen(Module& module, bool keepDebugInfo) {
  if (!keepDebugInfo) StripDebugInfo(module);
  internalizeModule(module, [](const GlobalValue& value) {
    return value.getName().starts_with(abi::entryPrefix) || value.getName() == abi::importTable ||
           value.getName() == abi::variableTable;
  });
  for (GlobalValue& value : module.global_values())
    if (!value.isDeclaration()) value.setDSOLocal(true);

  std::string faults;
  raw_string_ostream out(faults);
  if (verifyModule(module, &out)) reportFatalInternalError("the compiler made invalid IR:\n" + Twine(faults));
}

Expected<std::string> generateCode(Module& module, TargetMachine& machine, CodeGenFileType type) {
  SmallString<0> code;
  raw_svector_ostream out(code);
  {
    // Assembly text is complete only once the passes are destroyed.
    legacy::PassManager passes;
    passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    auto* information = new MachineModuleInfoWrapperPass(&machine);
    TargetPassConfig* config = machine.createPassConfig(passes);
    config->setDisableVerify(true);
    // Out-of-order cores gain nothing from scheduling a second time.
    config->disablePass(&PostRASchedulerID);
    // Its time grows with the square of a loop's size, and what it hoists from a huge one is spilled.
    if (any_of(module, isHuge)) config->disablePass(&EarlyMachineLICMID);
    passes.add(config);
    passes.add(information);
    bool failed = config->addISelPasses();
    if (!failed) config->addMachinePasses();
    config->setInitialized();
    if (failed || machine.addAsmPrinter(passes, out, nullptr, type, information->getMMI().getContext()))
      return createStringError("the target cannot write this kind of file");
    passes.add(createFreeMachineFunctionPass());
    passes.run(module);
  }
  return std::string(code);
}

} // namespace weft::compiler
