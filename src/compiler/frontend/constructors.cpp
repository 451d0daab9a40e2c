#include "compiler/frontend/constructors.h"

#include "abi/cpu.h"

#include <llvm/IR/IRBuilder.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral listName = "llvm.global_ctors";

/// By priority, and then in the order of linking.
SmallVector<Function*> constructorsOf(const Module& module) {
  const GlobalVariable* list = module.getNamedGlobal(listName);
  if (!list || !list->hasInitializer()) return {};
  std::multimap<uint64_t, Function*> entries;
  for (const Value* value : list->getInitializer()->operand_values()) {
    const auto* entry = cast<Constant>(value);
    if (auto* function = dyn_cast<Function>(entry->getAggregateElement(1U)))
      entries.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(), function);
  }
  return to_vector_of<Function*>(make_second_range(entries));
}

} // namespace

void hideConstructors(Module& module) {
  for (Function* constructor : constructorsOf(module)) constructor->setCallingConv(CallingConv::SPIR_FUNC);
}

std::optional<image::KernelInfo> makeConstructorKernel(Module& module) {
  SmallVector<Function*> constructors = constructorsOf(module);
  if (constructors.empty()) return {};
  module.getNamedGlobal(listName)->eraseFromParent();

  LLVMContext& context = module.getContext();
  Function* kernel = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                      GlobalValue::ExternalLinkage, abi::constructorKernel, module);
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  IRBuilder<> builder(BasicBlock::Create(context, "", kernel));
  for (Function* constructor : constructors)
    builder.CreateCall(constructor)->setCallingConv(constructor->getCallingConv());
  builder.CreateRetVoid();

  image::KernelInfo info;
  info.name = abi::constructorKernel;
  info.requiredLocalSize = {1, 1, 1};
  return info;
}

} // namespace weft::compiler
