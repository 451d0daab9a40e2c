#include "compiler/analysis/spin_loops.h"

#include "compiler/analysis/shape_analysis.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isRetry(const Instruction* instruction, const Loop& loop) {
  const auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction);
  return exchange && !loop.isLoopInvariant(exchange->getCompareOperand());
}

/// The instructions of the loop on which its exits depend.
SetVector<const Instruction*> exitSlice(const Loop& loop) {
  SetVector<const Instruction*> slice;
  auto include = [&](const Value* value) {
    const auto* instruction = dyn_cast_or_null<Instruction>(value);
    if (instruction && loop.contains(instruction)) slice.insert(instruction);
  };
  for (const BasicBlock* block : loop.blocks())
    if (loop.isLoopExiting(block)) include(branchCondition(*block));
  bool followsBranches = false;
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
  for (size_t next = 0; next < slice.size(); ++next) {
    const Instruction* instruction = slice[next];
    for (const Value* operand : instruction->operands()) include(operand);
    // A flag set under a branch depends on that branch.
    if (followsBranches || !isa<PHINode>(instruction) || instruction->getParent() == loop.getHeader())
      continue;
    followsBranches = true;
    for (const BasicBlock* block : loop.blocks()) include(branchCondition(*block));
  }
  return slice;
}

} // namespace

const Instruction* findSpinWait(const Loop& loop) {
  SetVector<const Instruction*> slice = exitSlice(loop);
  // A lock may be taken by a retry too, but then a second test in the loop says whether it is free.
  unsigned branches =
      count_if(loop.blocks(), [](const BasicBlock* block) { return branchCondition(*block); });
  if (branches == 1 && any_of(slice, [&](const Instruction* read) { return isRetry(read, loop); }))
    return nullptr;
  for (const Instruction* read : slice) {
    // Drawing tickets from a counter makes progress whatever the others do.
    const auto* update = dyn_cast<AtomicRMWInst>(read);
    const auto* step = update ? dyn_cast<ConstantInt>(update->getValOperand()) : nullptr;
    if (step && update->getOperation() == AtomicRMWInst::Add && !step->isZero()) continue;
    if (read->isAtomic() || read->isVolatile()) return read;
  }
  return nullptr;
}

const Instruction* findSpinWait(const LoopInfo& loops) {
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (const Instruction* read = findSpinWait(*loop)) return read;
  return nullptr;
}

} // namespace weft::compiler
