#include "compiler/analysis/control_plan.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A topological order of the forward edges in which each dominator subtree is contiguous.
std::vector<BasicBlock*> dominanceOrder(Function& function, const DominatorTree& dominators) {
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> latestFirst;
  for (BasicBlock* block : post_order(&function))
    if (const DomTreeNode* parent = dominators.getNode(block)->getIDom())
      latestFirst[parent->getBlock()].push_back(block);
  std::vector<BasicBlock*> blocks;
  for (SmallVector<BasicBlock*> stack{&function.getEntryBlock()}; !stack.empty();) {
    blocks.push_back(stack.pop_back_val());
    append_range(stack, latestFirst[blocks.back()]);
  }
  return blocks;
}

/// Adds `entry` to a list sorted by target. Two entries for a target make a join only if they can `coincide`.
template <typename List, typename Entry>
void add(List& list, Entry entry, bool coincide) {
  auto position = partition_point(list, [&](const Entry& other) { return other.target < entry.target; });
  if (position == list.end() || position->target != entry.target) {
    list.insert(position, entry);
    return;
  }
  position->lastSource = std::max(position->lastSource, entry.lastSource);
  position->joins |= entry.joins || coincide;
}

} // namespace

ControlPlan::ControlPlan(Function& function, const DominatorTree& dominators, const LoopInfo& loops)
    : loops(loops) {
  appendLoop(nullptr, dominanceOrder(function, dominators));
  order.emplace_back();
  for (Step& step : drop_begin(order)) {
    if (step.endOf) step.anchor = indexOf(step.endOf->getHeader());
    if (!step.block) continue;
    BasicBlock* anchor = dominators.getNode(step.block)->getIDom()->getBlock();
    while (loops.getLoopFor(anchor) && !loops.getLoopFor(anchor)->contains(step.block))
      anchor = loops.getLoopFor(anchor)->getLoopPreheader();
    step.anchor = indexOf(anchor);
  }
  update();
}

void ControlPlan::appendLoop(Loop* loop, ArrayRef<BasicBlock*> blocks) {
  DenseMap<Loop*, std::vector<BasicBlock*>> members;
  for (BasicBlock* block : blocks) {
    Loop* child = loops.getLoopFor(block);
    if (child == loop) continue;
    while (child->getParentLoop() != loop) child = child->getParentLoop();
    members[child].push_back(block);
  }
  for (BasicBlock* block : blocks) {
    Loop* innermost = loops.getLoopFor(block);
    if (innermost == loop) {
      blockSteps[block] = order.size();
      order.emplace_back().block = block;
    } else if (innermost->getHeader() == block && innermost->getParentLoop() == loop) {
      appendLoop(innermost, members[innermost]);
    }
  }
  if (!loop) return;
  loopEnds[loop] = order.size();
  order.emplace_back().endOf = loop;
}

unsigned ControlPlan::targetOf(const BasicBlock* from, const BasicBlock* to) const {
  return indexOf(to) <= indexOf(from) ? loopEnds.at(loops.getLoopFor(to)) : indexOf(to);
}

void ControlPlan::update() {
  size_t known = 0;
  do {
    known = divergentLoops.size();
    walk();
  } while (divergentLoops.size() != known);
}

void ControlPlan::walk() {
  std::vector<WaitList> arrivals(order.size());
  for (unsigned index = 0; index + 1 < order.size(); ++index) {
    Step& step = order[index];
    WaitList waiting = std::move(arrivals[index]);
    step.joins = false;
    step.next.clear();
    step.skip = 0;
    if (!waiting.empty() && waiting.front().target == index) {
      step.joins = waiting.front().joins;
      waiting.erase(waiting.begin());
    }
    if (step.block) {
      visitBlock(index, std::move(waiting), arrivals);
      continue;
    }
    step.keepsLanes = !diverges(step.endOf);
    if (diverges(step.endOf)) step.next.push_back(advance(step.endOf->getParentLoop(), waiting, arrivals));
  }
}

void ControlPlan::visitBlock(unsigned index, WaitList waiting, std::vector<WaitList>& arrivals) {
  Step& step = order[index];
  const Loop* loop = loops.getLoopFor(step.block);
  step.keepsLanes = !headsDivergentLoop(step.block) &&
                    none_of(waiting, [&](const Waiting& other) { return other.lastSource >= step.anchor; });
  step.hasAllLanes = index == 0 || (step.keepsLanes && order[step.anchor].hasAllLanes);
  if (!waiting.empty() && !loops.isLoopHeader(step.block)) {
    // A uniform loop is skipped as a whole or not at all.
    if (!loop || diverges(loop) || waiting.front().target <= loopEnds.at(loop))
      step.skip = advance(loop, waiting, arrivals);
  }

  auto edgeTo = [&](const BasicBlock* successor) {
    bool leavesDivergentLoop = false;
    for (const Loop* left = loop; left && !left->contains(successor); left = left->getParentLoop())
      leavesDivergentLoop |= diverges(left);
    return Waiting{targetOf(step.block, successor), index, leavesDivergentLoop};
  };
  if (succ_empty(step.block)) {
    add(waiting, Waiting{static_cast<unsigned>(order.size() - 1), index, false}, true);
    step.next.push_back(advance(loop, waiting, arrivals));
  } else if (diverges(step.block)) {
    for (BasicBlock* successor : SmallSetVector<BasicBlock*, 4>(from_range, successors(step.block)))
      add(waiting, edgeTo(successor), true);
    step.next.push_back(advance(loop, waiting, arrivals));
  } else {
    for (BasicBlock* successor : successors(step.block)) {
      WaitList taken = waiting;
      add(taken, edgeTo(successor), true);
      step.next.push_back(advance(loop, taken, arrivals));
    }
  }
}

unsigned ControlPlan::advance(const Loop* within, const WaitList& waiting, std::vector<WaitList>& arrivals) {
  unsigned next = waiting.front().target;
  for (const Loop* loop = within; loop; loop = loop->getParentLoop()) {
    unsigned first = indexOf(loop->getHeader());
    unsigned end = loopEnds.at(loop);
    auto fromInside =
        make_filter_range(waiting, [&](const Waiting& edge) { return edge.lastSource >= first; });
    if (hasNItemsOrMore(fromInside, 2) &&
        any_of(fromInside, [&](const Waiting& edge) { return edge.target > end; }))
      divergentLoops.insert(loop);
    // Only the end of a divergent loop knows of the lanes that left in earlier iterations.
    if (diverges(loop)) next = std::min(next, end);
  }
  for (const Waiting& edge : waiting) add(arrivals[next], edge, false);
  return next;
}

} // namespace weft::compiler
