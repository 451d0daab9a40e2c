#include "compiler/backends/rtl/lower/partial_sums.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

bool isAddend(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  if (const auto* call = dyn_cast<IntrinsicInst>(user))
    return is_contained({Intrinsic::fma, Intrinsic::fmuladd}, call->getIntrinsicID()) &&
           use.getOperandNo() == 2;
  return user->getOpcode() == Instruction::FAdd ||
         (user->getOpcode() == Instruction::FSub && use.getOperandNo() == 0);
}

/// The additions from a sum to its next value, if the loop does nothing else with them.
SmallVector<Instruction*> additionsOf(PHINode& sum, const Loop& loop, bool mayReorderAll) {
  SmallVector<Instruction*> chain;
  Value* next = sum.getIncomingValueForBlock(loop.getLoopLatch());
  for (Instruction* value = &sum; value != next; chain.push_back(value)) {
    if (!value->hasOneUse() || !isAddend(*value->use_begin())) return {};
    value = value->user_back();
    if (!mayReorderAll && !value->hasAllowReassoc()) return {};
  }
  bool isUsedInside = any_of(next->users(), [&](const User* user) {
    return user != &sum && loop.contains(cast<Instruction>(user));
  });
  return isUsedInside ? SmallVector<Instruction*>() : chain;
}

void interleave(PHINode& sum, ArrayRef<Instruction*> chain, const Loop& loop, unsigned count) {
  BasicBlock* latch = loop.getLoopLatch();
  Constant* zero = ConstantFP::getNegativeZero(sum.getType());
  Instruction* last = chain.back();
  SmallVector<Use*> results(make_pointer_range(
      make_filter_range(last->uses(), [&](const Use& use) { return use.getUser() != &sum; })));
  IRBuilder<> builder(last->getNextNode());
  builder.SetCurrentDebugLocation(last->getDebugLoc());
  // A longer chain adds up its own terms first.
  Value* newest = last;
  if (chain.size() > 1) {
    chain.front()->replaceUsesOfWith(&sum, zero);
    newest = builder.CreateFAdd(&sum, last);
  }
  SmallVector<Value*> partials{newest};
  while (partials.size() < count) {
    PHINode* older = PHINode::Create(sum.getType(), 2, sum.getName() + ".partial", sum.getIterator());
    older->addIncoming(zero, loop.getLoopPreheader());
    older->addIncoming(partials.back(), latch);
    partials.push_back(older);
  }
  sum.setIncomingValueForBlock(latch, partials.back());

  builder.SetInsertPoint(loop.getExitBlock()->getFirstInsertionPt());
  for (size_t index = 0; index + 1 < partials.size(); index += 2)
    partials.push_back(builder.CreateFAdd(partials[index], partials[index + 1]));
  for (Use* result : results) result->set(partials.back());
}

} // namespace

void interleaveSums(Function& kernel, Optimiser& optimiser, unsigned count, bool mayReorderAll) {
  for (Loop* loop : optimiser.analyses().getResult<LoopAnalysis>(kernel).getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm() || !loop->getExitBlock() ||
        loop->getExitingBlock() != loop->getLoopLatch())
      continue;
    FoldSingleEntryPHINodes(loop->getExitBlock());
    for (PHINode* sum : to_vector(make_pointer_range(loop->getHeader()->phis())))
      if (auto chain = additionsOf(*sum, *loop, mayReorderAll); !chain.empty())
        interleave(*sum, chain, *loop, count);
  }
  optimiser.forget(kernel);
}

} // namespace weft::compiler::rtl
