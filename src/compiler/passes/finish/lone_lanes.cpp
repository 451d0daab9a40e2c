#include "compiler/passes/finish/lone_lanes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The back end cuts a store into parts of at least this many lanes: 256 bits of `long`.
constexpr unsigned shortestPart = 4;

enum Operand : uint8_t { Data, Address, Mask };

/// The one lane from `first` up to `end` that is set, if all are known.
std::optional<unsigned> loneLane(Value* mask, unsigned first, unsigned end) {
  std::optional<unsigned> found;
  for (unsigned lane : seq(first, end)) {
    auto* bit = dyn_cast_or_null<Constant>(findScalarElement(mask, lane));
    if (!bit || (bit->isOneValue() && std::exchange(found, lane))) return std::nullopt;
  }
  return found;
}

void peelLoneLanes(IntrinsicInst& store) {
  Value* data = store.getArgOperand(Data);
  auto* type = cast<FixedVectorType>(data->getType());
  unsigned lanes = type->getNumElements();
  IRBuilder<> builder(&store);
  for (unsigned first = 0; first < lanes; first += shortestPart) {
    Value* mask = store.getArgOperand(Mask);
    std::optional<unsigned> lane = loneLane(mask, first, std::min(first + shortestPart, lanes));
    if (!lane) continue;
    builder.CreateAlignedStore(
        builder.CreateExtractElement(data, *lane),
        builder.CreateConstGEP1_32(type->getElementType(), store.getArgOperand(Address), *lane), Align());
    store.setArgOperand(Mask, builder.CreateInsertElement(mask, builder.getFalse(), *lane));
  }
}

} // namespace

void storeLoneLanes(Function& function, Lowering&) {
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::masked_store)
      peelLoneLanes(*call);
}

} // namespace weft::compiler
