#include "compiler/analysis/checks.h"

#include "abi/checks.h"

using namespace llvm;

namespace weft::compiler {

StampForm stampFormOf(const CallInst& check, const ShapeAnalysis& shapes) {
  auto number = [&](unsigned operand) {
    const auto* constant = dyn_cast<ConstantInt>(check.getArgOperand(operand));
    return constant ? constant->getSExtValue() : 0;
  };
  int64_t length = number(CheckOperand::Length);
  Shape address = shapes(check.getArgOperand(StampOperand::Address));
  int64_t stampedBytes = number(StampOperand::StampedBytes);
  if (length < stampedBytes || length > abi::mostInlineStamps * stampedBytes ||
      number(CheckOperand::Flags) & (abi::IsAtomic | abi::IsPolling) || address.kind > Shape::Affine ||
      !shapes(check.getArgOperand(StampOperand::Epoch)).isUniform())
    return StampForm::ByLane;
  if (address.stride == length) return StampForm::Consecutive;
  return address.stride == 0 && !(number(CheckOperand::Flags) & abi::Writes) ? StampForm::Shared
                                                                             : StampForm::ByLane;
}

} // namespace weft::compiler
