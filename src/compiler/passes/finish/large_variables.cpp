#include "compiler/passes/finish/large_variables.h"

#include "abi/cpu.h"
#include "compiler/analysis/routines.h"
#include "compiler/passes/regions/work_item_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Kernels also run on the application's threads, whose stacks may be small.
constexpr uint64_t stackBudget = 16 * 1024;
constexpr uint64_t routineStackBudget = 2 * 1024;

/// Moves what passes the budget to the workspace, from `used` on. Returns the new end.
uint64_t move(Function& function, Argument& workspace, uint64_t used, uint64_t budget) {
  SmallVector<std::pair<uint64_t, AllocaInst*>> variables;
  for (Instruction& instruction : instructions(function))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      variables.emplace_back(*variable->getAllocationSize(function.getDataLayout()), variable);
  sort(variables, less_first());
  uint64_t onStack = 0;
  for (auto [size, variable] : variables) {
    onStack += size;
    if (onStack <= budget) continue;
    IRBuilder<> builder(variable);
    used = alignTo(used, variable->getAlign());
    Value* address = builder.CreateInBoundsPtrAdd(&workspace, builder.getInt64(used));
    if (variable->getAlign() > abi::maxAlignment) {
      uint64_t slack = variable->getAlign().value() - 1;
      address = builder.CreateIntrinsic(
          address->getType(), Intrinsic::ptrmask,
          {builder.CreatePtrAdd(address, builder.getInt64(slack)), builder.getInt64(~slack)});
      used += slack;
    }
    for (User* user : make_early_inc_range(variable->users()))
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    variable->replaceAllUsesWith(address);
    variable->eraseFromParent();
    used += size;
  }
  return used;
}

} // namespace

Error moveLargeVariables(Lowering& lowering) {
  // Kernels share their routines, whose variables therefore lie beyond those of all such kernels.
  SmallVector<const Function*> callers;
  uint64_t start = 0;
  for (Kernel& kernel : lowering.kernels) {
    Function& entry = *kernel.function;
    kernel.code.cpu.workspaceBytes = move(entry, workspaceOf(entry), kernel.context.bytes, stackBudget);
    if (none_of(instructions(entry), calledRoutine)) continue;
    callers.push_back(&entry);
    start = std::max(start, kernel.code.cpu.workspaceBytes);
  }
  // A routine's lie beyond those of its callees, and share their room with all that cannot run meanwhile.
  DenseMap<const Function*, uint64_t> ends;
  auto endOfCallees = [&](const Function& caller) {
    uint64_t end = 0;
    for (const Instruction& call : instructions(caller))
      end = std::max(end, ends.lookup(calledRoutine(call)));
    return end;
  };
  for (Function* routine : routinesOf(callers)) {
    uint64_t below = endOfCallees(*routine);
    uint64_t end =
        move(*routine, *paramOf(*routine, Param::Context), std::max(start, below), routineStackBudget);
    ends[routine] = end == start ? below : end;
  }
  for (Kernel& kernel : lowering.kernels)
    kernel.code.cpu.workspaceBytes = std::max(kernel.code.cpu.workspaceBytes, endOfCallees(*kernel.function));
  return Error::success();
}

} // namespace weft::compiler
