#include "compiler/backends/shared_variables.h"

#include "abi/cpu.h"
#include "compiler/common/address_space.h"
#include "compiler/common/fpga_dialect.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isDefinedIn(const GlobalVariable& variable, unsigned space) {
  return !variable.isDeclaration() && variable.getAddressSpace() == space;
}

void loadFromTable(Constant& variable, GlobalVariable& table, unsigned index) {
  convertUsersOfConstantsToInstructions(&variable);
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (!user) continue;
    Value*& address = addresses[user->getFunction()];
    if (!address) {
      IRBuilder<> builder(&*user->getFunction()->getEntryBlock().begin());
      address = builder.CreateLoad(variable.getType(),
                                   builder.CreateStructGEP(table.getValueType(), &table, index));
    }
    use.set(address);
  }
}

} // namespace

uint64_t variableBytes(const Module& module) {
  uint64_t total = 0;
  for (const GlobalVariable& variable : module.globals())
    if (isDefinedIn(variable, GlobalSpace))
      total += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  return total;
}

void listVariables(Module& module) {
  SmallVector<Constant*> variables;
  bool hasState = false;
  for (GlobalVariable& variable : module.globals()) {
    if (!isDefinedIn(variable, GlobalSpace) && !isDefinedIn(variable, ConstantSpace)) continue;
    if (fpga::channelOf(variable)) continue;
    variables.push_back(&variable);
    hasState |= !variable.isConstant() && variable.getAddressSpace() == GlobalSpace;
  }
  if (!hasState) return;
  Constant* addresses = ConstantStruct::getAnon(variables);
  appendToCompilerUsed(module,
                       new GlobalVariable(module, addresses->getType(), false, GlobalValue::ExternalLinkage,
                                          addresses, abi::variableTable));
}

void exportVariables(Module& module, image::NativeCode& code) {
  GlobalVariable* table = module.getNamedGlobal(abi::variableTable);
  if (!table) return;
  table->setLinkage(GlobalValue::ExternalLinkage);
  table->setVisibility(GlobalValue::ProtectedVisibility);
  auto variables = to_vector_of<Value*>(table->getInitializer()->operand_values());
  code.variableCount = variables.size();
  if (code.variant == image::Variant{.isChecked = code.variant.isChecked}) return;

  table->setInitializer(Constant::getNullValue(table->getValueType()));
  table->setExternallyInitialized(true);
  for (auto [index, variable] : enumerate(variables)) loadFromTable(*cast<Constant>(variable), *table, index);
  ModuleAnalysisManager analyses;
  GlobalDCEPass().run(module, analyses);
}

} // namespace weft::compiler
