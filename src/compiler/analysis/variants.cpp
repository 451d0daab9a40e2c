#include "compiler/analysis/variants.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool defeatsNoAlias(const Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile() || isa<IntToPtrInst>(instruction)) return true;
  if (isa<LoadInst>(instruction)) return instruction.getType()->isPointerTy();
  return isSubGroupBarrier(instruction);
}

bool wouldKeepInRegister(const Loop& loop) {
  bool stores = false;
  bool repeats = false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& access : *block) {
      if (isBarrier(access)) return false;
      if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != GlobalSpace) continue;
      stores |= isa<StoreInst>(access);
      repeats |= loop.isLoopInvariant(getLoadStorePointerOperand(&access));
    }
  }
  return stores && repeats;
}

} // namespace

bool canUseDistinctBuffers(const Function& function) { return !anyInstruction(function, defeatsNoAlias); }

bool repeatsAccesses(const LoopInfo& loops) {
  return any_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return wouldKeepInRegister(*loop); });
}

unsigned boundedLength(const Function& function, const LoopInfo& loops) {
  bool isBounded = loops.empty() && none_of(instructions(function), [](const Instruction& call) {
                     return isa<MemIntrinsic>(call) || calledRoutine(call) ||
                            calleeName(call).starts_with(primitive::importPrefix);
                   });
  return isBounded ? function.getInstructionCount() : 0;
}

bool hasRelaxedMaths(const Function& function) {
  return anyInstruction(function, [](const Instruction& operation) {
    return isa<FPMathOperator>(operation) && operation.getFastMathFlags().any();
  });
}

bool steers(const Argument& argument) {
  SmallSetVector<const Value*, 16> reached;
  reached.insert(&argument);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Use& use : reached[next]->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, ICmpInst, SwitchInst>(user) ||
          ((user->isIntDivRem() || user->isShift()) && use.getOperandNo() == 1))
        return true;
      // Seeds of hashes and of random numbers end here.
      if (user->getType()->isIntegerTy() && user->getOpcode() != Instruction::Xor &&
          !user->mayReadOrWriteMemory())
        reached.insert(user);
    }
  }
  return false;
}

bool isOnlyRead(const Argument& argument) {
  SmallSetVector<const Value*, 16> pointers;
  pointers.insert(&argument);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const User* user : pointers[next]->users()) {
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user))
        pointers.insert(user);
      else if (const auto* copy = dyn_cast<MemTransferInst>(user);
               copy ? copy->getRawDest() == pointers[next] : !isa<LoadInst, ICmpInst>(user))
        return false;
    }
  }
  return true;
}

bool showsOrder(const Function& function) {
  return anyInstruction(function, [](const Instruction& access) {
    // A compare-and-exchange reads only so as to try again.
    bool drawsTicket = isa<AtomicRMWInst>(access) && !access.use_empty();
    return drawsTicket || (isa<StoreInst>(access) && access.isVolatile());
  });
}

} // namespace weft::compiler
