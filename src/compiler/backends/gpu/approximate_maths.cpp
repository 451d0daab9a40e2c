#include "compiler/backends/gpu/approximate_maths.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/common/module_flags.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/finish/reciprocal_roots.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using Intrinsic::ID;
using namespace PatternMatch;

void replace(Instruction& instruction, Value* replacement) {
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

/// Calls a scalar intrinsic for each element.
Value* byElements(IRBuilder<>& builder, ID id, ArrayRef<Value*> whole) {
  Type* type = whole.front()->getType();
  Value* result = PoisonValue::get(type);
  for (unsigned element = 0; element < componentCount(type); ++element) {
    SmallVector<Value*, 2> operands;
    for (Value* operand : whole)
      operands.push_back(type->isVectorTy() ? builder.CreateExtractElement(operand, element) : operand);
    Value* scalar = builder.CreateIntrinsic(type->getScalarType(), id, operands);
    result = type->isVectorTy() ? builder.CreateInsertElement(result, scalar, element) : scalar;
  }
  return result;
}

void replaceByElements(Instruction& operation, ID id, unsigned operandCount) {
  IRBuilder<> builder(&operation);
  SmallVector<Value*, 2> operands(operation.op_begin(), operation.op_begin() + operandCount);
  replace(operation, byElements(builder, id, operands));
}

/// The forms that flush denormals are one instruction, and the others four.
ID nvidiaInstruction(StringRef name, bool mayFlush) {
  using namespace Intrinsic;
  mayFlush |= name.consume_back("_normal");
  return StringSwitch<ID>(name)
      .Case("sqrt", mayFlush ? nvvm_sqrt_approx_ftz_f : nvvm_sqrt_approx_f)
      .Case("rsqrt_float", mayFlush ? nvvm_rsqrt_approx_ftz_f : nvvm_rsqrt_approx_f)
      .Case("exp2", mayFlush ? nvvm_ex2_approx_ftz : nvvm_ex2_approx)
      .Case("log2", mayFlush ? nvvm_lg2_approx_ftz_f : nvvm_lg2_approx_f)
      .Case("reciprocal", nvvm_rcp_approx_ftz_f)
      .Case("sin", nvvm_sin_approx_f)
      .Case("cos", nvvm_cos_approx_f)
      .Default(nvvm_rsqrt_approx_d);
}

Value* portableForm(StringRef name, CallInst& call) {
  IRBuilder<> builder(&call);
  Value* x = call.getArgOperand(0);
  name.consume_back("_normal");
  if (name.starts_with("rsqrt"))
    return builder.CreateFDiv(ConstantFP::get(x->getType(), 1),
                              builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
  return builder.CreateUnaryIntrinsic(Intrinsic::lookupIntrinsicID(("llvm." + name).str()), x);
}

/// AMD's roots flush denormal arguments, so those are scaled up by 2^32 first.
Value* scaledRoot(IRBuilder<>& builder, ID id, Value* x) {
  auto constant = [&](double value) { return ConstantFP::get(x->getType(), value); };
  Value* isSmall = builder.CreateFCmpOLT(x, constant(0x1p-126));
  auto scale = [&](Value* value, double factor) {
    return builder.CreateFMul(value, builder.CreateSelect(isSmall, constant(factor), constant(1)));
  };
  return scale(byElements(builder, id, scale(x, 0x1p32)), id == Intrinsic::amdgcn_sqrt ? 0x1p-16 : 0x1p16);
}

Value* amdForm(StringRef name, CallInst& call, bool mayFlush) {
  using namespace Intrinsic;
  mayFlush |= name.consume_back("_normal");
  IRBuilder<> builder(&call);
  Value* x = call.getArgOperand(0);
  ID id = StringSwitch<ID>(name)
              .Case("sqrt", amdgcn_sqrt)
              .Case("rsqrt_float", amdgcn_rsq)
              .Case("exp2", amdgcn_exp2)
              .Case("log2", amdgcn_log)
              .Case("reciprocal", amdgcn_rcp)
              .Default(not_intrinsic);
  if (id != not_intrinsic && mayFlush) return byElements(builder, id, x);
  return id == amdgcn_sqrt || id == amdgcn_rsq ? scaledRoot(builder, id, x) : portableForm(name, call);
}

/// Turns x / y into x * (1 / y) where that is allowed and one reciprocal may serve often.
void multiplyByReciprocal(Instruction& division) {
  const APFloat* divisor = nullptr;
  bool isAccurateEnough = cast<FPMathOperator>(division).getFPAccuracy() >= 2.5 &&
                          match(division.getOperand(1), m_APFloat(divisor)) && divisor->isNormal() &&
                          (APFloat(divisor->getSemantics(), 1) / *divisor).isNormal();
  if ((!division.hasAllowReciprocal() && !isAccurateEnough) || match(division.getOperand(0), m_FPOne()))
    return;
  IRBuilder<> builder(&division);
  builder.setFastMathFlags(division.getFastMathFlags());
  Value* reciprocal = builder.CreateFDiv(ConstantFP::get(division.getType(), 1), division.getOperand(1));
  division.replaceAllUsesWith(builder.CreateFMul(division.getOperand(0), reciprocal));
  division.eraseFromParent();
}

} // namespace

void lowerApproximations(Function& function, Lowering& lowering) {
  bool isNvidia = lowering.machine.getTargetTriple().isNVPTX();
  bool mayFlush = lowering.options.mayFlushDenormals;
  bool hasExactRoots = function.getParent()->getModuleFlag(exactRootsFlag) != nullptr;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    StringRef name = calleeName(instruction);
    if (isReciprocalRoot(instruction))
      name = "rsqrt_float";
    else if (!name.consume_front(primitive::approximationPrefix))
      continue;
    auto& call = cast<CallInst>(instruction);
    if (name.starts_with("sqrt") && hasExactRoots)
      replace(call, portableForm(name, call));
    else if (isNvidia)
      replaceByElements(call, nvidiaInstruction(name, mayFlush), call.arg_size());
    else
      replace(call, amdForm(name, call, mayFlush));
  }
}

void shortenTruncations(Function& function, Lowering& lowering) {
  for (Instruction& conversion : make_early_inc_range(instructions(function))) {
    Value* x = nullptr;
    Type* type = conversion.getType();
    if (!match(&conversion, m_SIToFP(m_FPToSI(m_Value(x)))) || x->getType() != type) continue;
    IRBuilder<> builder(&conversion);
    if (type->isDoubleTy() && conversion.getOperand(0)->getType()->getIntegerBitWidth() <= 32 &&
        lowering.machine.getTargetTriple().isNVPTX()) {
      Value* shifter = builder.CreateCopySign(ConstantFP::get(type, 0x1p52), x);
      replace(conversion,
              builder.CreateFSub(builder.CreateIntrinsic(Intrinsic::nvvm_add_rz_d, {x, shifter}), shifter));
    } else {
      // An integer's zero has no sign.
      replace(conversion, builder.CreateFAdd(builder.CreateUnaryIntrinsic(Intrinsic::trunc, x),
                                             ConstantFP::getZero(type)));
    }
  }
}

void shortenDivisions(Function& function, Lowering& lowering) {
  for (Instruction& division : make_early_inc_range(instructions(function)))
    if (division.getOpcode() == Instruction::FDiv) multiplyByReciprocal(division);
  bool isNvidia = lowering.machine.getTargetTriple().isNVPTX();
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (division.getOpcode() != Instruction::FDiv || !division.getType()->getScalarType()->isFloatTy())
      continue;
    if (division.hasApproxFunc()) {
      IRBuilder<> builder(&division);
      builder.setFastMathFlags(division.getFastMathFlags());
      Value* reciprocal =
          byElements(builder, isNvidia ? ID{Intrinsic::nvvm_rcp_approx_ftz_f} : ID{Intrinsic::amdgcn_rcp},
                     division.getOperand(1));
      replace(division, builder.CreateFMul(division.getOperand(0), reciprocal));
    } else if (isNvidia && cast<FPMathOperator>(division).getFPAccuracy() >= 2.5) {
      replaceByElements(division, Intrinsic::nvvm_div_full, 2);
    }
  }
}

} // namespace weft::compiler
