#include "compiler/analysis/spin_loops.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/loop_progress.h"
#include "compiler/analysis/routines.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The buffer or variable that an access lies in, or null if that is not known.
const Value* objectOf(const Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access)) return nullptr;
  const Value* object = getUnderlyingObject(getLoadStorePointerOperand(&access));
  return isa<Argument, AllocaInst, GlobalVariable>(object) ? object : nullptr;
}

/// The instructions of a loop on which its exits depend, through values, branches and memory.
class ExitSlice {
public:
  ExitSlice(const Loop& loop, const DominatorTree& dominators) : loop(loop), dominators(dominators) {
    for (const BasicBlock* block : loop.blocks()) {
      if (loop.isLoopExiting(block)) include(block->getTerminator());
      for (const Instruction& write : *block)
        if (isa<StoreInst, MemIntrinsic>(write) || (calledRoutine(write) && write.mayWriteToMemory()))
          pendingWrites[objectOf(write)].push_back(&write);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
    for (size_t next = 0; next < slice.size(); ++next) follow(*slice[next]);
  }

  ArrayRef<const Instruction*> instructions() const { return slice.getArrayRef(); }

private:
  void include(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction && loop.contains(instruction)) slice.insert(instruction);
  }

  void follow(const Instruction& instruction) {
    for (const Value* operand : instruction.operands()) include(operand);
    if (dependsOnBranches(instruction) && !std::exchange(hasAllBranches, true))
      for (const BasicBlock* block : loop.blocks()) include(block->getTerminator());
    if (!instruction.mayReadFromMemory()) return;
    const Value* object = objectOf(instruction);
    includeWritesTo(object);
    includeWritesTo(nullptr);
    while (!object && !pendingWrites.empty()) includeWritesTo(pendingWrites.begin()->first);
  }

  bool dependsOnBranches(const Instruction& instruction) const {
    const BasicBlock* block = instruction.getParent();
    if (!loop.getLoopLatch()) return true;
    if (isa<PHINode>(instruction)) return block != loop.getHeader();
    return (instruction.isTerminator() || instruction.mayWriteToMemory()) &&
           !dominators.dominates(block, loop.getLoopLatch());
  }

  void includeWritesTo(const Value* object) {
    slice.insert_range(pendingWrites[object]);
    pendingWrites.erase(object);
  }

  const Loop& loop;
  const DominatorTree& dominators;
  SetVector<const Instruction*> slice;
  /// The writes that are not yet in the slice, by `objectOf`.
  std::map<const Value*, SmallVector<const Instruction*>> pendingWrites;
  bool hasAllBranches = false;
};

bool hasAny(const Loop& loop, function_ref<bool(const Instruction&)> test) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, test); });
}

bool isSharedLoad(const Instruction& instruction) {
  return isa<LoadInst>(instruction) &&
         !is_contained({PrivateSpace, ConstantSpace}, getLoadStoreAddressSpace(&instruction));
}

} // namespace

bool observesOthers(const Instruction& instruction) {
  if (instruction.use_empty()) return false;
  return instruction.isAtomic() || instruction.isVolatile() || isPipeCall(instruction);
}

const Instruction* findSpinWait(const Loop& loop, const DominatorTree& dominators) {
  // A fence makes a plain load happen in every iteration, which is how some locks are written.
  bool hasFence = hasAny(loop, IsaPred<FenceInst>);
  if ((!hasFence && !hasAny(loop, observesOthers)) || endsUnaided(loop, dominators)) return nullptr;
  ExitSlice slice(loop, dominators);
  DenseSet<const Instruction*> deciding(from_range, slice.instructions());
  const Instruction* pipeCall = nullptr;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& read : *block) {
      if (!deciding.contains(&read)) continue;
      if (isPipeCall(read))
        pipeCall = &read;
      else if (observesOthers(read) || (hasFence && isSharedLoad(read)))
        return &read;
    }
  }
  return pipeCall;
}

const Instruction* findSpinWait(const LoopInfo& loops) {
  if (loops.empty()) return nullptr;
  DominatorTree dominators(*(*loops.begin())->getHeader()->getParent());
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (const Instruction* read = findSpinWait(*loop, dominators)) return read;
  return nullptr;
}

} // namespace weft::compiler
