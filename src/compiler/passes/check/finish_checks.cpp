#include "compiler/passes/check/finish_checks.h"

#include "compiler/analysis/checks.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

void identify(Function& function, bool countsSubGroups) {
  for (Instruction& check : instructions(function)) {
    if (!isCheck(check)) continue;
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension)
      check.setOperand(CheckOperand::GlobalId + dimension, paramOf(function, Param::GlobalId, dimension));
    if (!isStampCheck(check)) continue;
    IRBuilder<> builder(&check);
    Value* who = paramOf(function, Param::Item);
    if (countsSubGroups) who = builder.CreateNUWSub(who, paramOf(function, Param::Lane));
    check.setOperand(StampOperand::Who, builder.CreateTrunc(who, builder.getInt32Ty(), "", true, true));
  }
  handOnParameters(function);
}

} // namespace

void dropPassedChecks(Function& function, Lowering&) {
  for (Instruction& check : make_early_inc_range(instructions(function)))
    if (isBoundsCheck(check) &&
        check.getOperand(BoundsOperand::Passed) == ConstantInt::getTrue(function.getContext()))
      check.eraseFromParent();
}

void identifyWorkItems(Kernel& kernel, Lowering&) {
  // A sub-group's barrier orders its work-items, which therefore count as one.
  bool countsSubGroups = any_of(instructions(*kernel.function), isSubGroupBarrier);
  for (Function* routine : routinesOf(kernel.function)) identify(*routine, countsSubGroups);
  identify(*kernel.function, countsSubGroups);
}

void reportAbsence(IRBuilder<>& builder, Value* groupSite, Value* ownSite) {
  Function& function = *builder.GetInsertBlock()->getParent();
  SmallVector<Value*> operands{paramOf(function, Param::Host)};
  for (unsigned dimension = 0; dimension < dimensionCount; ++dimension)
    operands.push_back(paramOf(function, Param::GlobalId, dimension));
  operands.append({groupSite, ownSite});
  auto types = to_vector(map_range(operands, std::mem_fn(&Value::getType)));
  builder.CreateCall(function.getParent()->getOrInsertFunction(
                         primitive::checkAbsent, FunctionType::get(builder.getVoidTy(), types, false)),
                     operands);
}

void lowerChecks(Function& entry, Lowering&) {
  for (Instruction* check : to_vector(make_pointer_range(make_filter_range(instructions(entry), isCheck)))) {
    // Vector code reads and writes the stamps too.
    if (isStampCheck(*check)) {
      cast<CallInst>(check)->removeFnAttr(Attribute::Memory);
      continue;
    }
    Instruction* failed =
        SplitBlockAndInsertIfElse(check->getOperand(BoundsOperand::Passed), check->getIterator(), false,
                                  MDBuilder(entry.getContext()).createLikelyBranchWeights());
    check->moveBefore(failed->getIterator());
    check->setOperand(BoundsOperand::Passed, ConstantInt::getFalse(entry.getContext()));
  }
}

} // namespace weft::compiler
