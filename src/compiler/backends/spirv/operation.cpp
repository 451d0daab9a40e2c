#include "compiler/backends/spirv/operation.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft::compiler::spirv {

OperationBuilder::OperationBuilder(Instruction& old, Binary& binary)
    : IRBuilder<>(&old), binary(binary), old(old) {
  binary.place = old.getDebugLoc();
}

Operand OperationBuilder::literal(uint32_t word) {
  Operand operand(getInt32(word));
  operand.isLiteral = true;
  return operand;
}

CallInst* OperationBuilder::operation(spv::Op opcode, Type* result, ArrayRef<Operand> operands) {
  SmallVector<Value*> values{getInt32(opcode)};
  append_range(values, map_range(operands, std::mem_fn(&Operand::value)));
  auto* type = FunctionType::get(result, to_vector(map_range(values, std::mem_fn(&Value::getType))), false);
  CallInst* call = CreateCall(old.getModule()->getOrInsertFunction(operationName, type), values);
  for (auto [index, operand] : enumerate(operands)) {
    if (operand.isLiteral) call->addParamAttr(index + 1, Attribute::ImmArg);
    if (operand.pointee)
      call->addParamAttr(index + 1, Attribute::get(Context, Attribute::ElementType, operand.pointee));
  }
  return call;
}

CallInst* OperationBuilder::extended(OpenCLLIB::Entrypoints number, Type* result,
                                     ArrayRef<Operand> operands) {
  Operands all{literal(binary.library()), literal(number)};
  append_range(all, operands);
  return operation(spv::OpExtInst, result, all);
}

void OperationBuilder::decorate(CallInst& operation, ArrayRef<uint32_t> decoration) {
  Metadata* words = ConstantAsMetadata::get(ConstantDataArray::get(Context, decoration));
  operation.setMetadata(decorationsTag, MDNode::concatenate(operation.getMetadata(decorationsTag),
                                                            MDNode::get(Context, words)));
}

Value* OperationBuilder::loadBuiltIn(spv::BuiltIn which, StringRef name, Type* type) {
  Module& module = *old.getModule();
  std::string fullName = ("__spirv_BuiltIn" + name).str();
  Constant* variable = module.getOrInsertGlobal(fullName, type, [&] {
    auto* made = new GlobalVariable(module, type, true, GlobalValue::ExternalLinkage, nullptr, fullName,
                                    nullptr, GlobalValue::NotThreadLocal, inputSpace);
    made->setMetadata(builtInTag, MDNode::get(Context, ConstantAsMetadata::get(getInt32(which))));
    return made;
  });
  return CreateLoad(type, variable);
}

void OperationBuilder::replaceWith(Value* value) {
  if (!old.getType()->isVoidTy()) old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

std::optional<spv::Op> opcodeOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  if (!call || call->getCalledOperand()->getName() != operationName) return {};
  return static_cast<spv::Op>(cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
}

} // namespace weft::compiler::spirv
