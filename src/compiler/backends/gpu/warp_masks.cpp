#include "compiler/backends/gpu/warp_masks.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Every branch then has two ways, which meet again in one block, and every loop leaves only at its end.
constexpr StringLiteral structurise = "lower-switch,mergereturn,unify-loop-exits,structurizecfg";

constexpr Scope wholeGroup{.dimension = {}, .isBeforeLayout = true};

bool crossesLanes(const BasicBlock& block) {
  return any_of(block, [](const Instruction& call) { return crossLaneKind(call) != CrossLane::None; });
}

bool crossesLanesUnderDivergence(const ShapeAnalysis& group) {
  return any_of(group.function(), [&](const BasicBlock& block) {
    return crossesLanes(block) && !group.control().stepOf(&block).hasAllLanes;
  });
}

/// Ends each thread as soon as it has nothing left to do. One that went on to the function's end would wait
/// at votes for others, which wait for it at a barrier.
void exitEarly(Function& item, Optimiser& optimiser) {
  // Clang leaves a scope through a switch that a return shares with other ways out.
  optimiser.run(item, "jump-threading,simplifycfg");
  SetVector<BasicBlock*> idle;
  auto isEmpty = [](const BasicBlock* block) { return block->getFirstNonPHIIt()->isTerminator(); };
  for (BasicBlock& block : item)
    if (isa<ReturnInst>(block.getTerminator()) && isEmpty(&block)) idle.insert(&block);
  SmallVector<std::pair<BasicBlock*, BasicBlock*>> lastEdges;
  for (size_t next = 0; next < idle.size(); ++next) {
    for (BasicBlock* earlier : SmallSetVector<BasicBlock*, 4>(from_range, predecessors(idle[next]))) {
      if (earlier->getUniqueSuccessor() && isEmpty(earlier))
        idle.insert(earlier);
      else
        lastEdges.emplace_back(earlier, idle[next]);
    }
  }
  for (auto [from, to] : lastEdges)
    IRBuilder<>(SplitBlockPredecessors(to, from, ".exit")->getTerminator())
        .CreateIntrinsic(Intrinsic::nvvm_exit, {});
}

/// Only code that leads to the function's end can be structured, so each endless loop gets an exit that it
/// never takes.
void openEndlessLoops(Function& item) {
  LoopInfo loops{DominatorTree(item)};
  for (Loop* loop : loops) {
    if (!loop->hasNoExitBlocks()) continue;
    BasicBlock* exit = BasicBlock::Create(item.getContext(), "never", &item);
    IRBuilder<>(exit).CreateRetVoid();
    BasicBlock* latch = SplitEdge(loop->getLoopLatch(), loop->getHeader());
    ReplaceInstWithInst(latch->getTerminator(),
                        BranchInst::Create(loop->getHeader(), exit, ConstantInt::getTrue(item.getContext())));
  }
}

class MaskBuilder {
public:
  explicit MaskBuilder(const ShapeAnalysis& group) : group(group), plan(group.control()) {}

  WarpMasks run() {
    for (BasicBlock& block : group.function())
      if (crossesLanes(block)) maskOf(block);
    return std::move(masks);
  }

private:
  Value* maskOf(BasicBlock& block) {
    if (Value* known = masks.lookup(&block)) return known;
    const ControlPlan::Step& step = plan.stepOf(&block);
    Type* type = Type::getInt32Ty(block.getContext());
    // The hardware leaves out threads that do not exist or have ended.
    if (step.hasAllLanes) return masks[&block] = Constant::getAllOnesValue(type);
    if (step.keepsLanes) {
      Value* inherited = maskOf(*plan.steps()[step.anchor].block);
      return masks[&block] = inherited;
    }
    // A loop's header has all its work-items from one edge at a time, and any other such block has only one
    // edge.
    assert((group.loops().isLoopHeader(&block) || block.getUniquePredecessor()) &&
           "the function is structured");
    PHINode* mask = PHINode::Create(type, 2, "members", block.begin());
    masks[&block] = mask;
    for (BasicBlock* from : predecessors(&block)) mask->addIncoming(maskOfEdge(*from, block), from);
    return mask;
  }

  Value* maskOfEdge(BasicBlock& from, const BasicBlock& to) {
    Value* before = maskOf(from);
    if (!plan.diverges(&from)) return before;
    auto* branch = cast<BranchInst>(from.getTerminator());
    IRBuilder<> builder(branch);
    Value* takes =
        branch->getSuccessor(0) == &to ? branch->getCondition() : builder.CreateNot(branch->getCondition());
    return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {before, takes});
  }

  const ShapeAnalysis& group;
  const ControlPlan& plan;
  WarpMasks masks;
};

} // namespace

WarpMasks computeWarpMasks(Function& item, Optimiser& optimiser) {
  if (none_of(item, crossesLanes)) return WarpMasks();
  normalise(item, optimiser);
  if (crossesLanesUnderDivergence(ShapeAnalysis(item, wholeGroup))) {
    // A loop that tests at its end keeps its form, and so can still be unrolled.
    optimiser.run(item, "loop(loop-rotate),instsimplify,simplifycfg");
    normalise(item, optimiser);
    if (hasBarriers(item)) {
      exitEarly(item, optimiser);
      normalise(item, optimiser);
    }
    openEndlessLoops(item);
    optimiser.run(item, structurise);
    normalise(item, optimiser);
  }
  return MaskBuilder(ShapeAnalysis(item, wholeGroup)).run();
}

void specialiseFullWarps(Function& function, Lowering&) {
  using namespace Intrinsic;
  SmallVector<IntrinsicInst*> masked;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call &&
        is_contained<ID>({nvvm_bar_warp_sync, nvvm_vote_ballot_sync, nvvm_shfl_sync_idx_i32},
                         call->getIntrinsicID()) &&
        !isa<Constant>(call->getArgOperand(0)))
      masked.push_back(call);
  for (IntrinsicInst* call : masked) {
    IRBuilder<> builder(call);
    Value* all = builder.getInt32(-1);
    Instruction* whole = nullptr;
    Instruction* part = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(call->getArgOperand(0), all), call->getIterator(),
                                  &whole, &part, MDBuilder(call->getContext()).createLikelyBranchWeights());
    Instruction* copy = call->clone();
    copy->setOperand(0, all);
    copy->insertBefore(whole->getIterator());
    if (!call->use_empty()) {
      PHINode* result = PHINode::Create(call->getType(), 2, "", call->getIterator());
      call->replaceAllUsesWith(result);
      result->addIncoming(copy, whole->getParent());
      result->addIncoming(call, part->getParent());
    }
    call->moveBefore(part->getIterator());
  }
}

} // namespace weft::compiler
