#include "compiler/analysis/jam.h"

#include "compiler/analysis/item_function.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {

bool canJam(const ShapeAnalysis& along, const ShapeAnalysis& across) {
  return all_of(instructions(along.function()), [&](const Instruction& step) {
    if (isa<AllocaInst>(step) || step.isAtomic() || step.isVolatile()) return false;
    if (isa<CallInst>(step)) return !step.mayReadOrWriteMemory();
    const BasicBlock* block = step.getParent();
    const Value* condition = step.isTerminator() ? branchCondition(*block) : nullptr;
    return !condition || across(condition).isUniform() ||
           (!across.control().diverges(block) && along.control().stepOf(block).hasAllLanes);
  });
}

bool isSharedByRows(const Instruction& load, const ShapeAnalysis& along, const ShapeAnalysis& across) {
  return isa<LoadInst>(load) && along.loops().getLoopFor(load.getParent()) && !along(&load).isUniform() &&
         across(&load).isUniform();
}

} // namespace weft::compiler
