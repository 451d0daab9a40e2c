#include "compiler/passes/finish/large_variables.h"

#include "abi/cpu.h"
#include "compiler/passes/regions/work_item_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Kernels also run on the application's threads, whose stacks may be small.
constexpr uint64_t stackBudget = 16 * 1024;

} // namespace

void moveLargeVariables(Kernel& kernel, Lowering&) {
  Function& entry = *kernel.function;
  uint64_t used = kernel.context.bytes;
  SmallVector<std::pair<uint64_t, AllocaInst*>> variables;
  for (Instruction& instruction : instructions(entry))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      variables.emplace_back(*variable->getAllocationSize(entry.getDataLayout()), variable);
  sort(variables, less_first());
  uint64_t onStack = 0;
  for (auto [size, variable] : variables) {
    onStack += size;
    if (onStack <= stackBudget) continue;
    IRBuilder<> builder(variable);
    used = alignTo(used, variable->getAlign());
    Value* address = builder.CreateInBoundsPtrAdd(&workspaceOf(entry), builder.getInt64(used));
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
  kernel.code.cpu.workspaceBytes = used;
}

} // namespace weft::compiler
