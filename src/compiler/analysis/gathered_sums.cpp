#include "compiler/analysis/gathered_sums.h"

#include "compiler/analysis/item_function.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// The load of memory outside the work-item that gives `value`, through conversions and through variables
/// that its block assigns just before.
const LoadInst* sourceOf(const Value* value) {
  // Keeps the search short in a long block.
  constexpr unsigned mostStepsBack = 64;
  const auto* at = dyn_cast<Instruction>(value);
  const Value* variable = nullptr;
  for (unsigned steps = 0; at && steps < mostStepsBack; ++steps) {
    const auto* load = dyn_cast<LoadInst>(at);
    if (const auto* store = dyn_cast<StoreInst>(at); store && store->getPointerOperand() == variable) {
      at = dyn_cast<Instruction>(store->getValueOperand());
      variable = nullptr;
    } else if (variable) {
      at = at->getPrevNode();
    } else if (isa<CastInst, UnaryOperator>(at)) {
      at = dyn_cast<Instruction>(at->getOperand(0));
    } else if (load && isa<AllocaInst>(load->getPointerOperand())) {
      variable = load->getPointerOperand();
    } else {
      return load && load->getPointerAddressSpace() != PrivateSpace ? load : nullptr;
    }
  }
  return nullptr;
}

bool isGathered(const Value* factor) {
  const LoadInst* load = sourceOf(factor);
  const auto* element = load ? dyn_cast<GetElementPtrInst>(load->getPointerOperand()) : nullptr;
  return element && element->getNumIndices() == 1 && sourceOf(element->getOperand(1));
}

} // namespace

bool sumsGatheredProducts(const IntrinsicInst& multiplyAdd) {
  const auto* before = dyn_cast<LoadInst>(multiplyAdd.getArgOperand(2));
  const auto* after = multiplyAdd.hasOneUse() ? dyn_cast<StoreInst>(multiplyAdd.user_back()) : nullptr;
  return before && after && before->getPointerOperand() == after->getPointerOperand() &&
         (isGathered(multiplyAdd.getArgOperand(0)) || isGathered(multiplyAdd.getArgOperand(1)));
}

} // namespace weft::compiler
