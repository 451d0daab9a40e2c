#include "compiler/passes/finish/arm_faults.h"

#include "compiler/common/components.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// `constraints` name the kind of register.
Value* opaque(IRBuilder<>& builder, Value* value, StringRef constraints) {
  Type* type = value->getType();
  CallInst* copy =
      builder.CreateCall(InlineAsm::get(FunctionType::get(type, type, false), "", constraints, false), value);
  copy->setDoesNotAccessMemory();
  copy->setDoesNotThrow();
  return copy;
}

/// Cuts `vector`, or pads it with poison.
Value* resize(IRBuilder<>& builder, Value* vector, unsigned length) {
  unsigned kept = std::min(componentCount(vector->getType()), length);
  if (componentCount(vector->getType()) == length) return vector;
  return builder.CreateShuffleVector(vector, createSequentialMask(0, kept, length - kept));
}

/// The back end cannot make a `half` of two bytes that are one value repeated.
void hideBytesOfHalf(BitCastInst& cast) {
  if (!cast.getDestTy()->isHalfTy() || !cast.getSrcTy()->isVectorTy()) return;
  IRBuilder<> builder(&cast);
  Value* bits = builder.CreateBitCast(cast.getOperand(0), builder.getInt16Ty());
  cast.setOperand(0, opaque(builder, bits, "=r,0"));
}

/// It folds an extension to a NEON register into the narrowing before it, even if that is of an SVE register.
void hideNarrowing(CastInst& extension) {
  auto* type = dyn_cast<FixedVectorType>(extension.getDestTy());
  Value* operand = extension.getOperand(0);
  if (!type || isa<LoadInst>(operand)) return;
  unsigned bits = type->getScalarSizeInBits();
  unsigned lanes = 128 / bits;
  if (type->getNumElements() > lanes || !is_contained({16U, 32U, 64U}, bits) ||
      operand->getType()->getScalarSizeInBits() > bits / 2)
    return;
  IRBuilder<> builder(&extension);
  Value* half = builder.CreateZExt(operand, operand->getType()->getWithNewBitWidth(bits / 2));
  Value* hidden = opaque(builder, resize(builder, half, lanes), "=w,0");
  extension.setOperand(0, resize(builder, hidden, type->getNumElements()));
}

Type* padded(Type* type) {
  return type->isVectorTy() ? FixedVectorType::get(type->getScalarType(), bit_ceil(componentCount(type)))
                            : type;
}

/// It cannot take a vector of three from the stack, where parameters go once the registers run out.
void padParameters(Function& function) {
  auto types = to_vector(map_range(function.getFunctionType()->params(), padded));
  if (equal(types, function.getFunctionType()->params())) return;
  Function* wide = Function::Create(FunctionType::get(function.getReturnType(), types, false),
                                    function.getLinkage(), "", function.getParent());
  wide->copyAttributesFrom(&function);
  wide->copyMetadata(&function, 0);
  wide->takeName(&function);
  wide->splice(wide->end(), &function);
  IRBuilder<> builder(&wide->getEntryBlock(), wide->getEntryBlock().begin());
  for (auto [from, to] : zip(function.args(), wide->args())) {
    // Padding is undefined.
    to.removeAttr(Attribute::NoUndef);
    from.replaceAllUsesWith(resize(builder, &to, componentCount(from.getType())));
  }
  for (User* user : make_early_inc_range(function.users())) {
    auto* call = cast<CallInst>(user);
    builder.SetInsertPoint(call);
    for (auto [argument, type] : zip(call->args(), types))
      argument.set(resize(builder, argument, componentCount(type)));
    call->setCalledFunction(wide);
    call->setAttributes(wide->getAttributes());
  }
  function.eraseFromParent();
}

} // namespace

Error avoidArmFaults(Lowering& lowering) {
  if (!lowering.machine.getTargetTriple().isAArch64()) return Error::success();
  for (Function& function : make_early_inc_range(lowering.module))
    if (function.hasLocalLinkage()) padParameters(function);
  for (Function& function : lowering.module)
    for (Instruction& instruction : instructions(function)) {
      if (auto* cast = dyn_cast<BitCastInst>(&instruction)) hideBytesOfHalf(*cast);
      if (isa<ZExtInst, UIToFPInst>(instruction) && lowering.unit.registerBits > 128)
        hideNarrowing(cast<CastInst>(instruction));
    }
  return Error::success();
}

} // namespace weft::compiler
