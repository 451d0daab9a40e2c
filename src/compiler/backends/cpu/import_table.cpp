#include "compiler/backends/cpu/import_table.h"

#include "abi/cpu.h"
#include "compiler/backends/codegen.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace weft::compiler {

void shareImportTable(Module& module) {
  GlobalVariable* table = module.getNamedGlobal(abi::importTable);
  if (!table) return;
  table->setName("weft.own.imports");
  table->setLinkage(GlobalValue::InternalLinkage);
  table->setSection("weft_imports");
  table->setAlignment(module.getDataLayout().getPointerABIAlignment(0));
  // The linker takes the first of the weak names for the whole.
  GlobalAlias::create(GlobalValue::WeakAnyLinkage, abi::importTable, table);
}

Expected<std::string> makeImportStubs(ArrayRef<StringRef> functions, TargetMachine& machine) {
  LLVMContext context;
  Module module("stubs", context);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  IRBuilder<> builder(context);
  auto* type = ArrayType::get(builder.getPtrTy(), functions.size());
  auto* table = cast<GlobalVariable>(module.getOrInsertGlobal(abi::importTable, type));
  table->setInitializer(Constant::getNullValue(type));
  // x16 is the register that the calling convention leaves to such stubs.
  InlineAsm* jump = InlineAsm::get(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                                   "adrp x16, $0; ldr x16, [x16, :lo12:$0]; br x16", "S", true);
  for (auto [index, name] : enumerate(functions)) {
    Function* stub = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::ExternalLinkage, name, module);
    stub->setVisibility(GlobalValue::HiddenVisibility);
    stub->addFnAttr(Attribute::Naked);
    builder.SetInsertPoint(BasicBlock::Create(context, "", stub));
    builder.CreateCall(jump, builder.CreateConstInBoundsGEP1_64(builder.getPtrTy(), table, index));
    builder.CreateUnreachable();
  }
  shareImportTable(module);
  return generateCode(module, machine, CodeGenFileType::ObjectFile);
}

} // namespace weft::compiler
