#include "compiler/analysis/routines.h"

#include "compiler/analysis/item_function.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

void collect(const Function& caller, DenseSet<const Function*>& seen, SmallVector<Function*>& routines) {
  for (const Instruction& instruction : instructions(caller))
    if (Function* routine = calledRoutine(instruction); routine && seen.insert(routine).second) {
      collect(*routine, seen, routines);
      routines.push_back(routine);
    }
}

} // namespace

Function* calledRoutine(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && isRoutine(*callee) ? callee : nullptr;
}

SmallVector<Function*> routinesOf(ArrayRef<const Function*> callers) {
  DenseSet<const Function*> seen;
  SmallVector<Function*> routines;
  for (const Function* caller : callers) collect(*caller, seen, routines);
  return routines;
}

void handOnParameters(Function& caller) {
  for (Instruction& call : instructions(caller))
    if (Function* routine = calledRoutine(call))
      for (unsigned index = 0; index < indexOf(Param::FirstArgument); ++index)
        // Each gets the workspace, where its large variables may go.
        if (isa<PoisonValue>(call.getOperand(index)) &&
            (index == indexOf(Param::Context) || !routine->getArg(index)->use_empty()))
          call.setOperand(index, caller.getArg(index));
}

bool anyInstruction(const Function& function, function_ref<bool(const Instruction&)> test) {
  return any_of(instructions(function), test) || any_of(routinesOf(&function), [&](Function* routine) {
           return any_of(instructions(*routine), test);
         });
}

void forEachInstruction(const Function& function, function_ref<void(const Instruction&)> visit) {
  for_each(instructions(function), visit);
  for (Function* routine : routinesOf(&function)) for_each(instructions(*routine), visit);
}

uint64_t sizeWithRoutines(const Function& function) {
  uint64_t size = function.getInstructionCount();
  for (Function* routine : routinesOf(&function)) size += routine->getInstructionCount();
  return size;
}

} // namespace weft::compiler
