#include "compiler/analysis/column_walks.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/address_space.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace weft::compiler {

bool walksColumn(Instruction& access, const Loop& loop, ScalarEvolution& evolution) {
  // A step of at least this many bytes counts as meeting a new line.
  constexpr unsigned columnStepBytes = 32;
  if (getLoadStoreAddressSpace(&access) != GlobalSpace) return false;
  const SCEV* address = evolution.getSCEV(getLoadStorePointerOperand(&access));
  if (evolution.isLoopInvariant(address, &loop)) return false;
  return !SCEVExprContains(address, [&](const SCEV* part) {
    const auto* recurrence = dyn_cast<SCEVAddRecExpr>(part);
    if (!recurrence || recurrence->getLoop() != &loop) return false;
    const auto* step = dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution));
    return step && step->getAPInt().abs().ult(columnStepBytes);
  });
}

Loop* findInterchangeableLoop(const Function& function, const LoopInfo& loops) {
  const std::vector<Loop*>& outermost = loops.getTopLevelLoops();
  return outermost.size() == 1 && outermost.front()->isInnermost() && !hasBarriers(function)
             ? outermost.front()
             : nullptr;
}

} // namespace weft::compiler
