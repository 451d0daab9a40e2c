#include "compiler/backends/gpu/approximate_maths.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/common/module_flags.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/finish/reciprocal_roots.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace weft::compiler {
namespace {

void replace(Instruction& instruction, Value* replacement) {
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

/// Calls a scalar intrinsic for each element of the first `count` operands.
void replaceByElements(Instruction& operation, Intrinsic::ID id, unsigned count) {
  IRBuilder<> builder(&operation);
  bool isVector = operation.getType()->isVectorTy();
  Value* result = PoisonValue::get(operation.getType());
  for (unsigned element = 0; element < componentCount(operation.getType()); ++element) {
    SmallVector<Value*, 2> operands;
    for (unsigned i = 0; i < count; ++i)
      operands.push_back(isVector ? builder.CreateExtractElement(operation.getOperand(i), element)
                                  : operation.getOperand(i));
    Value* scalar = builder.CreateIntrinsic(operation.getType()->getScalarType(), id, operands);
    result = isVector ? builder.CreateInsertElement(result, scalar, element) : scalar;
  }
  replace(operation, result);
}

Intrinsic::ID nvidiaInstruction(StringRef name) {
  return StringSwitch<Intrinsic::ID>(name)
      .Case("sqrt", Intrinsic::nvvm_sqrt_approx_f)
      .Case("exp2", Intrinsic::nvvm_ex2_approx)
      .Case("exp2_normal", Intrinsic::nvvm_ex2_approx_ftz)
      .Case("log2", Intrinsic::nvvm_lg2_approx_f)
      .Case("sin", Intrinsic::nvvm_sin_approx_f)
      .Case("cos", Intrinsic::nvvm_cos_approx_f)
      .Case("divide", Intrinsic::nvvm_div_approx_f)
      .Default(Intrinsic::nvvm_rsqrt_approx_d);
}

Value* portableForm(StringRef name, CallInst& call) {
  IRBuilder<> builder(&call);
  Value* x = call.getArgOperand(0);
  if (name == "divide") return builder.CreateFDiv(x, call.getArgOperand(1));
  if (name == "rsqrt")
    return builder.CreateFDiv(ConstantFP::get(x->getType(), 1),
                              builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
  name.consume_back("_normal");
  return builder.CreateUnaryIntrinsic(Intrinsic::lookupIntrinsicID(("llvm." + name).str()), x);
}

} // namespace

void lowerApproximations(Function& function, Lowering& lowering) {
  GpuOperations operations(lowering.machine);
  if (!operations.isNvidia()) divideForReciprocalRoots(function, lowering);
  bool hasExactRoots = function.getParent()->getModuleFlag(exactRootsFlag) != nullptr;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    StringRef name = calleeName(instruction);
    if (isReciprocalRoot(instruction))
      replaceByElements(instruction, Intrinsic::nvvm_rsqrt_approx_f, 1);
    else if (!name.consume_front(primitive::approximationPrefix))
      continue;
    else if (operations.isNvidia() && !(name == "sqrt" && hasExactRoots))
      replaceByElements(instruction, nvidiaInstruction(name), cast<CallInst>(instruction).arg_size());
    else
      replace(instruction, portableForm(name, cast<CallInst>(instruction)));
  }
}

void shortenDivisions(Function& function, Lowering& lowering) {
  if (!lowering.machine.getTargetTriple().isNVPTX()) return;
  for (Instruction& division : make_early_inc_range(instructions(function)))
    if (division.getOpcode() == Instruction::FDiv && division.getType()->getScalarType()->isFloatTy() &&
        cast<FPMathOperator>(division).getFPAccuracy() >= 2.5 && !division.hasApproxFunc())
      replaceByElements(division, Intrinsic::nvvm_div_full, 2);
}

} // namespace weft::compiler
