#include "compiler/passes/check/checked_routines.h"

#include "compiler/analysis/routines.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isPointer(const Argument& parameter) { return parameter.getType()->isPointerTy(); }

Function* copyOf(Function& routine) {
  Type* word = Type::getInt64Ty(routine.getContext());
  auto types = to_vector(routine.getFunctionType()->params());
  types.append(count_if(routine.args(), isPointer) * parametersPerPointer, word);
  types.push_back(Type::getInt32Ty(routine.getContext()));
  Function* copy =
      Function::Create(FunctionType::get(routine.getReturnType(), types, false), GlobalValue::InternalLinkage,
                       routine.getName() + ".", routine.getParent());
  ValueToValueMapTy clones;
  for (auto [from, to] : zip(routine.args(), copy->args())) {
    clones[&from] = &to;
    to.setName(from.getName());
  }
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &routine, clones, CloneFunctionChangeType::GlobalChanges, returns);
  return copy;
}

void redirectCalls(Function& caller, const DenseMap<Function*, Function*>& copies) {
  for (Instruction& call : make_early_inc_range(instructions(caller))) {
    Function* copy = copies.lookup(calledRoutine(call));
    if (!copy) continue;
    SmallVector<Value*> arguments(cast<CallInst>(call).args());
    for (Argument& added : drop_begin(copy->args(), arguments.size()))
      arguments.push_back(PoisonValue::get(added.getType()));
    call.replaceAllUsesWith(IRBuilder<>(&call).CreateCall(copy, arguments));
    call.eraseFromParent();
  }
}

} // namespace

SmallVector<Function*> copyRoutinesForChecks(Function& kernel) {
  DenseMap<Function*, Function*> copies;
  SmallVector<Function*> order;
  for (Function* routine : routinesOf(&kernel)) {
    copies[routine] = order.emplace_back(copyOf(*routine));
    redirectCalls(*order.back(), copies);
  }
  redirectCalls(kernel, copies);
  std::ranges::reverse(order);
  return order;
}

unsigned firstOriginOf(const Argument& pointer) {
  const Function& copy = *pointer.getParent();
  return copy.arg_size() - 1 -
         count_if(drop_begin(copy.args(), pointer.getArgNo()), isPointer) * parametersPerPointer;
}

} // namespace weft::compiler
