#include "compiler/passes/regions/separate_counters.h"

#include "compiler/analysis/item_function.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The amount that `next` adds to `counter`, if that is all it does and the group shares the amount.
Value* sharedStep(PHINode& counter, Instruction& next, const ShapeAnalysis& group) {
  auto others = make_filter_range(next.operand_values(), [&](Value* operand) { return operand != &counter; });
  if (count(next.operand_values(), &counter) != 1 ||
      !all_of(others, [&](Value* operand) { return group(operand).isUniform(); }))
    return nullptr;
  if (next.getOpcode() == Instruction::Add && next.getType()->isIntegerTy() &&
      next.getType()->getIntegerBitWidth() <= 64)
    return *others.begin();
  if (!isa<GetElementPtrInst>(next) || next.getOperand(0) != &counter) return nullptr;
  IRBuilder<> builder(&next);
  return emitGEPOffset(&builder, next.getDataLayout(), &next, true);
}

void separate(PHINode& counter, Instruction& next, Value* step, const Loop& loop) {
  IRBuilder<> builder(&counter);
  Value* start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
  PHINode* total = builder.CreatePHI(builder.getInt64Ty(), 2, counter.getName() + ".shared");
  builder.SetInsertPoint(&next);
  total->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  total->addIncoming(builder.CreateAdd(total, builder.CreateSExt(step, builder.getInt64Ty())),
                     loop.getLoopLatch());
  builder.SetInsertPoint(loop.getHeader(), loop.getHeader()->getFirstInsertionPt());
  Value* sum =
      start->getType()->isPointerTy()
          ? builder.CreatePtrAdd(start, total)
          : builder.CreateTrunc(builder.CreateAdd(builder.CreateSExt(start, builder.getInt64Ty()), total),
                                start->getType(), "", false, next.hasNoSignedWrap());
  counter.replaceAllUsesWith(sum);
  counter.eraseFromParent();
}

} // namespace

void separateCounters(const ShapeAnalysis& group) {
  SmallVector<std::tuple<PHINode*, Instruction*, Value*, Loop*>> found;
  for (Loop* loop : group.loops().getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [](BasicBlock* block) { return any_of(*block, isBarrier); })) continue;
    for (PHINode& counter : loop->getHeader()->phis()) {
      auto* next = dyn_cast<Instruction>(counter.getIncomingValueForBlock(loop->getLoopLatch()));
      if (!next || group(&counter).isUniform()) continue;
      if (Value* step = sharedStep(counter, *next, group)) found.emplace_back(&counter, next, step, loop);
    }
  }
  for (auto [counter, next, step, loop] : found) separate(*counter, *next, step, *loop);
}

} // namespace weft::compiler
