#include "compiler/backends/codegen.h"

#include "abi/cpu.h"
#include "compiler/backends/encoded_file_names.h"
#include "compiler/backends/gpu/assembler_faults.h"
#include "compiler/backends/split_long_blocks.h"
#include "compiler/pipeline/lowering.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <mutex>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr size_t mostBlocksForSinking = 1000;

/// After each change to control flow, CodeGenPrepare starts again from the top of a function that it does not
/// count as huge. Each gather is such a change, and the only way to set the count is an option.
void limitRestartsOfPreparation() {
  constexpr const char* mostBlocks = "200";
  static std::once_flag once;
  std::call_once(once,
                 [] { cl::getRegisteredOptions()["cgpp-huge-func"]->addOccurrence(0, "", mostBlocks); });
}

/// Each link resets these.
void setAmdOptions() {
  auto set = [](StringRef name, bool value) {
    static_cast<cl::opt<bool>*>(cl::getRegisteredOptions()[name])->setValue(value);
  };
  // It would put private arrays in local memory, all of which a launch may have given away.
  set("disable-promote-alloca-to-lds", true);
  // LLVM 22 drops the upper bits' mask from a factor of such a product, and then joins the product with a
  // 64-bit sum in an instruction that reads them.
  set("amdgpu-codegenprepare-mul24", false);
}

} // namespace

void prepareForCodegen(Module& module, bool keepDebugInfo) {
  if (!keepDebugInfo) StripDebugInfo(module);
  if (!module.getTargetTriple().isGPU())
    internalizeModule(module, [](const GlobalValue& value) {
      return value.getName().starts_with(abi::entryPrefix) || value.getName() == abi::importTable ||
             value.getName() == abi::variableTable || value.getName().starts_with(abi::countersPrefix);
    });
  for (GlobalValue& value : module.global_values())
    if (!value.isDeclaration()) value.setDSOLocal(true);

  std::string faults;
  raw_string_ostream out(faults);
  if (verifyModule(module, &out)) reportFatalInternalError("the compiler made invalid IR:\n" + Twine(faults));
}

Expected<std::string> generateCode(Module& module, TargetMachine& machine, CodeGenFileType type,
                                   MachineStatistics* statistics) {
  limitRestartsOfPreparation();
  if (machine.getTargetTriple().isAMDGCN()) setAmdOptions();
  std::optional<EncodedFileNames> names;
  if (type == CodeGenFileType::AssemblyFile) names.emplace(module);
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
    // Its time grows with the square of the number of blocks.
    if (any_of(module, [](const Function& function) { return function.size() > mostBlocksForSinking; }))
      config->disablePass(&MachineSinkingLegacyID);
    if (!machine.getTargetTriple().isGPU())
      config->insertPass(
          PassRegistry::getPassRegistry()->getPassInfo(StringRef("codegenprepare"))->getTypeInfo(),
          createSplitLongBlocksPass());
    // It would part the loads that were brought together. The driver schedules the code again anyway.
    if (machine.getTargetTriple().isNVPTX()) config->disablePass(&MachineSinkingLegacyID);
    passes.add(config);
    passes.add(information);
    bool failed = config->addISelPasses();
    if (!failed) config->addMachinePasses();
    if (statistics) passes.add(createStatisticsPass(*statistics));
    config->setInitialized();
    if (failed || machine.addAsmPrinter(passes, out, nullptr, type, information->getMMI().getContext()))
      return createStringError("the target cannot write this kind of file");
    passes.add(createFreeMachineFunctionPass());
    passes.run(module);
  }
  if (machine.getTargetTriple().isNVPTX()) code = avoidAssemblerFaults(code);
  return names ? names->restoreIn(code) : std::string(code);
}

} // namespace weft::compiler
