#include "compiler/analysis/variants.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/primitives.h"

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

bool canUseDistinctBuffers(const Function& function) {
  return none_of(instructions(function), defeatsNoAlias);
}

bool repeatsAccesses(const LoopInfo& loops) {
  return any_of(loops.getLoopsInPreorder(), [](const Loop* loop) { return wouldKeepInRegister(*loop); });
}

unsigned boundedLength(const Function& function, const LoopInfo& loops) {
  bool isBounded = loops.empty() && none_of(instructions(function), [](const Instruction& call) {
                     return isa<MemIntrinsic>(call) || calleeName(call).starts_with(primitive::importPrefix);
                   });
  return isBounded ? function.getInstructionCount() : 0;
}

bool hasRelaxedMaths(const Function& function) {
  return any_of(instructions(function), [](const Instruction& operation) {
    return isa<FPMathOperator>(operation) && operation.getFastMathFlags().any();
  });
}

} // namespace weft::compiler
