#include "compiler/backends/rtl/lower/uniformity.h"

#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/held_values.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

bool differsByItself(const Instruction& instruction) {
  if (isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory()) return !fpga::isHeld(instruction);
  return isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile() ||
         is_contained<StringRef>({primitive::localId, primitive::globalId, primitive::subGroupId},
                                 calleeName(instruction));
}

} // namespace

Uniformity::Uniformity(const Function& kernel, const PostDominatorTree& joins) {
  auto pending = to_vector_of<const Value*>(
      make_pointer_range(make_filter_range(instructions(kernel), differsByItself)));
  while (!pending.empty()) {
    const auto* instruction = cast<Instruction>(pending.pop_back_val());
    if (!varying.insert(instruction).second) continue;
    append_range(pending, instruction->users());
    if (!instruction->isTerminator() || instruction->getNumSuccessors() < 2) continue;
    // Whatever lies between the branch and its join may differ.
    const BasicBlock* join = joins.getNode(instruction->getParent())->getIDom()->getBlock();
    if (join) append_range(pending, make_pointer_range(join->phis()));
    auto blocks = to_vector(successors(instruction));
    while (!blocks.empty()) {
      const BasicBlock* block = blocks.pop_back_val();
      if (block == join || !varying.insert(block).second) continue;
      append_range(pending, make_pointer_range(*block));
      append_range(blocks, successors(block));
    }
  }
}

} // namespace weft::compiler::rtl
