#include "compiler/frontend/lower_printf.h"

#include "abi/printf.h"
#include "compiler/common/components.h"
#include "compiler/common/internal_variable.h"
#include "compiler/common/primitives.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using abi::PrintfArgument;

PrintfArgument describe(const CallInst& call, unsigned index) {
  using enum PrintfArgument::Kind;
  Type* type = call.getArgOperand(index)->getType();
  unsigned count = componentCount(type);
  if (call.isByValArgument(index) || count > UINT8_MAX) return {Other, 0, 0};
  if (type->isPointerTy()) return {Pointer, 64, 1};
  auto bits = static_cast<uint8_t>(std::min(type->getScalarSizeInBits(), 64U));
  if (type->isIntOrIntVectorTy()) return {Integer, bits, static_cast<uint8_t>(count)};
  if (type->isFPOrFPVectorTy()) return {Float, bits, static_cast<uint8_t>(count)};
  return {Other, 0, 0};
}

/// Stores the call's arguments in `words`, and returns how many it filled.
unsigned lowerCall(CallInst& call, AllocaInst& words) {
  IRBuilder<> builder(&call);
  SmallVector<uint8_t> descriptions;
  unsigned used = 0;
  for (unsigned index = 1; index < call.arg_size(); ++index) {
    PrintfArgument argument = describe(call, index);
    descriptions.append({static_cast<uint8_t>(argument.kind), argument.bits, argument.count});
    for (unsigned element = 0; element < argument.count; ++element) {
      Value* value = call.getArgOperand(index);
      if (value->getType()->isVectorTy()) value = builder.CreateExtractElement(value, element);
      if (argument.kind == PrintfArgument::Kind::Float)
        value = builder.CreateFPCast(value, builder.getDoubleTy());
      if (argument.kind == PrintfArgument::Kind::Integer)
        value = builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
      builder.CreateStore(value, builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), &words, used++));
    }
  }

  Module& module = *call.getModule();
  Value* format = call.getArgOperand(0);
  Constant* bytes = ConstantDataArray::get(module.getContext(), descriptions);
  auto* table = new GlobalVariable(module, bytes->getType(), true, GlobalValue::PrivateLinkage, bytes,
                                   "printf.arguments", nullptr, GlobalValue::NotThreadLocal,
                                   format->getType()->getPointerAddressSpace());
  table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  FunctionCallee import = module.getOrInsertFunction(primitive::printf, call.getType(), format->getType(),
                                                     table->getType(), builder.getInt32Ty(), words.getType());
  CallInst* lowered =
      builder.CreateCall(import, {format, table, builder.getInt32(call.arg_size() - 1), &words});
  lowered->setDoesNotThrow();
  call.replaceAllUsesWith(lowered);
  call.eraseFromParent();
  return used;
}

} // namespace

void lowerPrintf(Module& module) {
  Function* printf = module.getFunction("printf");
  if (!printf || !printf->isDeclaration() || !printf->isVarArg() || printf->arg_size() != 1 ||
      !printf->getArg(0)->getType()->isPointerTy() || !printf->getReturnType()->isIntegerTy(32))
    return;
  MapVector<Function*, SmallVector<CallInst*>> calls;
  for (Use& use : printf->uses())
    if (auto* call = dyn_cast<CallInst>(use.getUser()); call && call->isCallee(&use))
      calls[call->getFunction()].push_back(call);

  Type* word = Type::getInt64Ty(module.getContext());
  for (auto& [caller, ownCalls] : calls) {
    auto* words = new AllocaInst(word, 0, "printf.words", caller->getEntryBlock().begin());
    words->setMetadata(internalVariableTag, MDNode::get(module.getContext(), {}));
    unsigned most = 1;
    for (CallInst* call : ownCalls) most = std::max(most, lowerCall(*call, *words));
    words->setAllocatedType(ArrayType::get(word, most));
  }
}

} // namespace weft::compiler
